"""The user's own hooks as packs: one for each command, with its scripts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from msgspec import structs

from skills_manager.adapters import ids, pack_source
from skills_manager.adapters.documents.addresses import entry_path
from skills_manager.adapters.kinds import hook
from skills_manager.adapters.kinds.hook import Hook
from skills_manager.adapters.kinds.secret_values import Hider
from skills_manager.adapters.pack import HOOK, Pack
from skills_manager.adapters.tools import Places
from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.paths import real, relative, within
from skills_manager.base.problem import Problem
from skills_manager.kinds.hook import script_files
from skills_manager.library import settings_files
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.found import Found, NoPack
from skills_manager.library.tool_files.hook_import import hooks_in
from skills_manager.library.tool_files.kind_candidates import as_found

_PROJECT = re.compile(r"^(?:\$\{?CLAUDE_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)|\$\{?HOME\}?|~|\.)/")
_OUR_HOOK = re.compile(r"(?:skm|skills_manager\.cli)\S* hook run\b|/\.agents/command-files/")


def places(of_a_tool: Places) -> tuple[str, ...]:
    place = of_a_tool.pack_hooks
    return tuple(filter(None, (place.path, place.local))) if place else ()


def found_in(path: str, of_a_tool: Places | None) -> Iterator[Found | NoPack]:
    if not (of_a_tool or path.lower().endswith((".json", ".jsonc"))):
        return
    hooks = []
    for found in hooks_in(settings_files.values_in(path).get("hooks"), path):
        if isinstance(found, Problem):
            yield NoPack(path, problem=found)
        elif not _OUR_HOOK.search(found.command):
            hooks.append(found)
    for pack, scripts in _as_packs(hooks, path):
        candidate = as_found(entry_path(path, pack.id), pack, scripts)
        if scripts:
            text = tr("'{id}' takes these files along: {files}.", id=pack.id, files=", ".join(scripts))
            candidate.notes.append(Problem(text, path=path))
        yield candidate


def _as_packs(hooks: list[Hook], path: str) -> Iterator[tuple[Pack, Files]]:
    """`path` is the settings file. Each pack comes with the scripts that it takes along."""
    for command in dict.fromkeys(each.command for each in hooks):
        same = [each for each in hooks if each.command == command]
        in_pack, script, files = _with_its_scripts(command, os.path.dirname(path))
        in_pack = Hider("hook").text(in_pack)
        program = _program(in_pack)
        name = os.path.basename(script).partition(".")[0] or f"{same[0].event}-{program}"
        description = f"Runs {script or program} at {', '.join(each.event for each in same)}."
        pack = Pack(
            ids.from_name(name), ids.from_name(name), description, pack_source.summary_of(description), kind=HOOK
        )
        pack.settings = hook.as_settings([structs.replace(each, command=in_pack) for each in same])
        if in_pack != command:
            pack.settings[hook.SAME_AS] = hook.mark_of(command)
        yield pack, files


def _program(command: str) -> str:
    """It goes into the pack's id, which is shown everywhere. So it is never an argument or a variable's value."""
    first = next((word for word in hook.WORD.findall(command) if not re.match(r"\w+=", word)), "")
    name = os.path.basename(first.strip("\"'"))
    return name if re.fullmatch(r"[\w.-]+", name) else "command"


def _with_its_scripts(command: str, tool_folder: str) -> tuple[str, str, Files]:
    """The command as its pack has it, its first script's name there, and the files.

    What the command names in the tool's own folder comes along, with what that needs in turn.
    """
    top, scripts = real(tool_folder), list[str]()

    def in_the_pack(word: re.Match[str]) -> str:
        named = os.path.join(os.path.dirname(tool_folder), _PROJECT.sub("", re.sub("[\"']", "", word[0])))
        is_written = script_files.WRITES_NEXT_WORD.search(command, 0, word.start())
        if is_written or not os.path.isfile(named) or not within(real(named), top):
            return word[0]
        if not script_files.may_come(script := relative(real(named), top)):
            return word[0]
        scripts.append(script)
        return f'"{script}"' if " " in script else script

    in_pack = hook.WORD.sub(in_the_pack, command)
    paths = {name: f"{top}/{name}" for name in script_files.needed_by(scripts, top)}
    files = {name: PackFile.of(path, found) for name, path in paths.items() if (found := disk.read(path))}
    return in_pack, next(iter(scripts), ""), files
