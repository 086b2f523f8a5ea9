"""Turns the rules, commands and skills of ruler or rulesync into the files of packs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

from skills_manager.adapters import ids, pack_source, rulesync, typed_names, yaml_write
from skills_manager.adapters.pack import MANUAL, Pack
from skills_manager.base.git import Answer
from skills_manager.base.language import tr
from skills_manager.base.paths import project_skills
from skills_manager.base.problem import Problem
from skills_manager.library.files import audience, ignored_files
from skills_manager.library.files.ignored_files import IgnoredFiles
from skills_manager.library.files.pack_files import Files
from skills_manager.library.found import Found, NoPack
from skills_manager.library.importing.import_candidates import Finder
from skills_manager.library.other_managers.peer_settings import EVERY, Settings, our_id
from skills_manager.library.other_managers.peer_sources import RULER, Sort, Source
from skills_manager.library.other_managers.peers import Peer
from skills_manager.library.tool_files.kind_files import own_files, with_fields
from skills_manager.selection.scope import Scope

_EVERY_FILE = {"*", "**", "**/*"}
_RULER_MAIN_FILES = ("AGENTS", "instructions")


@dataclass(kw_only=True, eq=False)
class NewPack(Found):
    source: Source
    is_personal: bool
    """Then it goes into the user's library, and not into the project."""


class Converted(NamedTuple):
    packs: list[NewPack]
    brought: set[str]
    """The paths of the sources that have a pack, from this move or an earlier one."""
    notes: list[Problem]


def convert(scope: Scope, peer: Peer, settings: Settings, sources: dict[str, list[Source]]) -> Converted:
    """`sources` are by the folder that they apply to, such as `api/`, with '' for the whole project."""
    converter = _Converter(scope, peer, settings)
    listed = [(below, source) for below, found in sources.items() for source in found]
    kept_out = audience.kept_out_of_git(scope.root, (source.path for _, source in listed))
    if Answer.UNKNOWN in kept_out.values():
        raise Problem(tr("Git could not say which of these files it ignores, so none is copied."), path=scope.root)
    ignored = {path for path, answer in kept_out.items() if answer is Answer.YES}
    rules = [source.path for _, source in listed if source.sort is Sort.RULE and source.path not in ignored]
    # Packs are written in the order of their priority, so that keeps the order of the rules.
    priorities = {path: len(rules) - number for number, path in enumerate(rules)}
    # Skills choose their ids first, since a skill's id is also the name of its folder.
    for below, source in sorted(listed, key=lambda pair: -pair[1].sort.value):
        is_personal = source.path in ignored or source.fields.flag("localroot", False)
        try:
            converter.add(source, below, priorities.get(source.path, 0), is_personal=is_personal)
        except Problem as problem:
            converter.result.notes.append(not_brought(problem))
    return converter.result


def not_brought(problem: Problem) -> Problem:
    text = tr("Not brought over: {reason}", reason=problem.message)
    return Problem(text, path=problem.path, line=problem.line, fix=problem.fix)


class _Converter:
    def __init__(self, scope: Scope, peer: Peer, settings: Settings) -> None:
        self.scope, self.peer, self.settings = scope, peer, settings
        self.finder = Finder(scope.toolbox, scope.root, split=False, check=peer.boundary.check)
        self.result = Converted([], set(), [])
        self._taken: set[str] = set()

    def add(self, source: Source, below: str, priority: int, *, is_personal: bool) -> None:
        tools = self._tools(source)
        pack, companions = self._skill(source) if source.sort is Sort.SKILL else (self._text(source), {})
        pack.id, pack.tools = self._id(source, below, is_personal=is_personal), tools
        if source.sort is Sort.RULE:
            pack.load, pack.priority, pack.globs = "always", priority, globs_of(source, below)
            pack.name, pack.frontmatter = pack.id.replace("-", " ").capitalize(), {}
        else:
            pack.typed = typed_names.from_file_name(source.name.replace("/", typed_names.NAMESPACE))
            pack.frontmatter = self._frontmatter(source)
            pack.load = MANUAL if source.sort is Sort.COMMAND or rulesync.is_manual(source.fields) else pack.load
        pack.delivery = "lean"
        if not self._exists(pack, source, is_personal=is_personal):
            files = _files(pack, companions, source, is_personal=is_personal)
            if not is_personal:
                files |= self._still_tracking(pack, files)
            self.result.packs.append(NewPack(source.path, pack, files, source=source, is_personal=is_personal))
        self.result.brought.add(source.path)

    def _still_tracking(self, pack: Pack, files: Files) -> Files:
        """A file that was committed although a line of `.gitignore` matches it stays a part of its pack."""
        folder = f"{project_skills(self.scope.root)}/{pack.id}"
        companions = {file.path: files[file.path] for file in pack.files if file.path in files}
        return ignored_files.still_tracking(companions, IgnoredFiles(self.scope.root).above(folder))

    def _tools(self, source: Source) -> tuple[str, ...]:
        """Empty where the source is for every tool."""
        settings, known = self.settings, self.scope.toolbox.tools
        named = source.fields.texts("targets") if "targets" in source.fields.keys else (EVERY,)
        if self.peer.program == RULER or EVERY in named:
            in_use = [tool for tool, sorts in settings.targets.items() if sorts and (tool in known or tool == EVERY)]
            tools = [tool for tool in in_use if settings.gives(tool, source.sort)]
            if tools == in_use or EVERY in tools:
                return ()
        else:
            tools = [tool for tool in dict.fromkeys(map(our_id, named)) if tool in known]
            tools = [tool for tool in tools if not settings.targets.get(tool) or settings.gives(tool, source.sort)]
        if not tools:
            raise Problem(tr("it is generated for no tool that Skills Manager knows."), path=source.path)
        return tuple(tools)

    def _text(self, source: Source) -> Pack:
        if not source.body.strip():
            raise Problem(tr("The file is empty."), path=source.path)
        text = source.body.strip("\n") + "\n"
        description = source.fields.text("description").strip() or pack_source.first_paragraph(text) or source.name
        return pack_source.from_yaml(source.name, yaml_write.dump({"description": description}), text, "", source.path)

    def _skill(self, source: Source) -> tuple[Pack, Files]:
        found = next(self.finder.under(os.path.dirname(source.path)), NoPack(source.path))
        if isinstance(found, NoPack):
            raise found.problem or Problem(found.reason, path=source.path)
        self.result.notes.extend(found.notes)
        return found.pack, found.files

    def _frontmatter(self, source: Source) -> dict[str, Any]:
        values = {key: value for key, value in source.fields.values.items() if key not in ("name", "description")}
        if self.peer.program == RULER:
            return values
        sections = [key for key in values if isinstance(values[key], dict) and self._is_a_target(key)]
        if lost := [key for key in sections if key != rulesync.SKILL_MD_SECTION and values[key].keys() - {"policy"}]:
            text = tr("Its settings for one tool alone are not brought over: {keys}.", keys=", ".join(lost))
            self.result.notes.append(Problem(text, path=source.path))
        shared = {key: value for key, value in values.items() if key not in (*sections, "targets")}
        return shared | dict(source.fields.section(rulesync.SKILL_MD_SECTION).values)

    def _is_a_target(self, key: str) -> bool:
        return our_id(key) in self.scope.toolbox.tools or key in self.settings.targets

    def _id(self, source: Source, below: str, *, is_personal: bool) -> str:
        is_main = self.peer.program == RULER and source.sort is Sort.RULE and source.name in _RULER_MAIN_FILES
        name = f"{below or 'project'}-instructions" if is_main else below + source.name
        if is_personal and source.sort is Sort.RULE:  # the library serves every project
            name = f"{os.path.basename(self.scope.root)}-{name}"
        choices = ids.choices(name, prefix="", suffix=source.sort.name.lower())
        pack_id = next(choice for choice in choices if choice not in self._taken)
        self._taken.add(pack_id)
        return pack_id

    def _exists(self, pack: Pack, source: Source, *, is_personal: bool) -> bool:
        """Whether an earlier move made this pack. Raises if another pack has its id."""
        scope = self.scope
        catalog = scope.machine.library if is_personal or not scope.own else scope.own
        stored = catalog.packs.get(pack.id)
        if stored and stored.pack.instructions.strip() == pack.instructions.strip():
            return True
        is_on = pack.id in scope.file.packs or pack.id in scope.on.implied(scope.file.sets)
        is_in_place = bool(scope.in_place and pack.id in scope.in_place.variants)
        if stored or pack.id in catalog.broken or (is_on and not is_in_place):
            text = tr("there is a pack '{id}' already, with another text.", id=pack.id)
            raise Problem(text, path=source.path)
        return False


def globs_of(source: Source, below: str) -> tuple[str, ...]:
    if source.fields.flag("root", False):
        return ()
    globs = rulesync.globs(source.fields)
    if globs and _EVERY_FILE.isdisjoint(globs):
        return globs
    folder = below or nested_folder(source)
    return (f"{folder}**",) if folder else ()


def nested_folder(source: Source) -> str:
    """The folder, such as `api/`, in which rulesync gives a rule an AGENTS.md of its own; else ''."""
    folder = source.fields.section("agentsmd").text("subprojectpath").removeprefix("./").strip("/")
    return f"{folder}/" if folder else ""


def _files(pack: Pack, companions: Files, source: Source, *, is_personal: bool) -> Files:
    if pack_source.SKILL_MD in companions:  # it has an `instructions.md` of its own, so it can have no `skill.yaml`
        if pack.tools or is_personal:
            raise Problem(tr("one of its files has a name that a pack needs for itself."), path=source.path)
        return companions
    files = companions | own_files(pack, private=pack.private)
    personal = {"format": pack_source.NEWEST_FORMAT, "personal": True}
    return with_fields(files, personal, source.path) if is_personal else files
