"""The files of one plugin in Claude Code's format, made from packs. Codex and Copilot CLI install that format too."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from typing import Any

from msgspec import structs, to_builtins

from skills_manager.adapters import command_files, typed_names
from skills_manager.adapters.headers import Draft
from skills_manager.adapters.kinds import server_entries, subagent_files
from skills_manager.adapters.kinds.hook import WORD
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.kinds.subagent import CLAUDE, Subagent
from skills_manager.adapters.kinds.variables import PACK_FOLDER as ROOT
from skills_manager.adapters.pack import HOOK, MANUAL, SERVER, SKILL, SUBAGENT, Pack
from skills_manager.adapters.pack_source import SKILL_MD
from skills_manager.adapters.tools import McpPlace
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.delivery import commands, pack_folder
from skills_manager.delivery.skill_folder import SkillFolder
from skills_manager.kinds.hook import delivery as hook
from skills_manager.kinds.mcp import delivery as mcp
from skills_manager.kinds.subagent import delivery as subagent
from skills_manager.library import exported_fields, plugin_exports, plugin_names
from skills_manager.library.catalog import Stored
from skills_manager.library.exported_fields import ExportedFields, PackFields
from skills_manager.library.pack_files import Files, PackFile
from skills_manager.library.plugin_parts import IGNORED_IN_A_PLUGIN, SERVERS

CODEX_SERVERS = ".codex-plugin/mcp.json"
"""Codex fills in no variable in `.mcp.json`, so it has the servers in its own words."""
_CODEX = McpPlace("", format="codex")
_OUR_COMMENT = re.compile(r"^<!-- skills-manager:\w+ -->\n", re.M)


class PluginLayout:
    """`add` each pack, and then take `files`. `notes` says what the plugin holds only in part."""

    def __init__(self, name: str, servers: Collection[str]) -> None:
        """`servers` are the names of the plugin's own MCP servers."""
        self.name, self._server_names = name, servers
        self.notes: list[Problem] = []
        self._files: Files = {}
        self._servers: Settings = {}
        self._codex_servers: Settings = {}
        self._hooks: dict[str, list[Settings]] = {}
        self._typed: set[tuple[str, str]] = set()
        self._fields = ExportedFields()

    def files(self) -> Files:
        """All but the manifests."""
        files = dict(self._files)
        if self._servers:
            files[".mcp.json"] = as_json({"mcpServers": self._servers})
            files[CODEX_SERVERS] = as_json({"mcpServers": self._codex_servers})
        if self._hooks:
            files["hooks/hooks.json"] = as_json({"hooks": self._hooks})
        if self._fields.parts:
            files[exported_fields.FILE] = as_json(to_builtins(self._fields))
        return files

    def add(self, stored: Stored) -> None:
        """Raises a Problem, and adds nothing, if a plugin can't hold the pack."""
        kind = stored.info.kind
        adders = {SKILL: self._skill, SUBAGENT: self._subagent, SERVER: self._server, HOOK: self._hook}
        if kind not in adders:
            raise Problem(tr("A plugin has no place for its kind."))
        if (kind, typed_names.flat(stored.info).casefold()) in self._typed:
            stored = stored.under_its_id()
            if (kind, stored.info.id) in self._typed:
                raise Problem(tr("Another pack of the set has its name."))
        self._files |= adders[kind](stored)
        self._typed.add((kind, typed_names.flat(stored.info).casefold()))
        if (fields := PackFields.of(stored.pack)) != PackFields():
            self._fields.parts[_path_of_part(stored.pack)] = fields
        if stored.info.tools:
            self._note(stored, tr("'{id}' is for some tools only, but a plugin is for any tool.", id=stored.info.id))

    def _note(self, stored: Stored, message: str) -> None:
        self.notes.append(Problem(message, pack=stored.info.id))

    def _note_lost(self, stored: Stored, for_tool: dict[str, Settings], kept: Settings) -> None:
        if lost := ", ".join(dict.fromkeys(f"`{key}`" for own in for_tool.values() for key in own if key not in kept)):
            message = tr("'{id}' goes without {fields}, which a plugin can't hold.", id=stored.info.id, fields=lost)
            self._note(stored, message)

    def _skill(self, stored: Stored) -> Files:
        """A command is a skill too, since Codex reads no command file. Only such a file can have a namespace."""
        info = stored.info
        if typed_names.NAMESPACE not in info.typed:
            return {f"skills/{typed_names.flat(info)}/{name}": file for name, file in skill_files(stored).items()}
        self._note(stored, tr("Only Claude Code loads '{id}' from a plugin, as its name has a colon.", id=info.id))
        folder = _folder(stored.pack) if commands.has_files(info) else ""
        text = commands.command_draft(stored.pack, command_files.CLAUDE, folder).content
        others = _other_files(stored) if folder else {}
        return {command_files.CLAUDE.path("commands", info): _text(stored, text)} | others

    def _subagent(self, stored: Stored) -> Files:
        pack, agent = stored.pack, subagent.read(stored)
        fields = _with_its_limits(agent)
        self._note_lost(stored, agent.for_tool, fields)
        for key in ("tools", "disallowedTools"):
            if key in fields:
                fields[key] = plugin_names.tools_in_a_plugin(fields[key], self.name, self._server_names)
        parts = [pack.instructions.replace(ROOT, _folder(pack)) if pack.files else pack.instructions, pack.constraints]
        parts += [f"This subagent's other files are in `{_folder(pack)}/`."] if pack.files else []
        prompt, name = "\n\n".join(part.strip() for part in parts if part.strip()), typed_names.flat(pack)
        text = Draft.of(subagent_files.render(name, pack.description, prompt, fields, CLAUDE), pack.id, "").content
        return {f"agents/{name}.md": _text(stored, text)} | _other_files(stored)

    def _server(self, stored: Stored) -> Files:
        pack = stored.pack
        server = mcp.with_files_at(pack, _folder(pack))
        if server.is_limited:
            raise Problem(tr("A plugin can't enforce its limits."))
        if vital := server_entries.not_carried(server, SERVERS):
            raise Problem(tr("A plugin has no way to say {what}.", what=", ".join(f"`{key}`" for key in vital)))
        try:
            self._servers[typed_names.flat(pack)] = entry = server_entries.to_entry(server, SERVERS, {})
        except server_entries.CannotSay as what:
            raise Problem(tr("A plugin has no way to say {what}.", what=what)) from None
        self._note_lost(stored, server.for_tool, entry | self._for_codex(stored))
        return _other_files(stored, [pack_folder.file_named(mcp.server_of(pack).launch.get("command", ""), pack)])

    def _for_codex(self, stored: Stored) -> Settings:
        """Codex can name the plugin's root only as the folder in which the server starts."""
        pack = stored.pack
        server = mcp.with_files_at(pack, f"./{plugin_exports.folder_of(pack.id)}")
        if server != mcp.server_of(pack) and "command" in server.launch:
            server = structs.replace(server, launch=server.launch | {"cwd": "."})
        try:
            if vital := server_entries.not_carried(server, _CODEX):
                raise server_entries.CannotSay(", ".join(f"`{key}`" for key in vital))
            self._codex_servers[typed_names.flat(pack)] = entry = server_entries.to_entry(server, _CODEX, {})
        except server_entries.CannotSay as what:
            self._note(stored, tr("Codex does not get '{id}': it has no way to say {what}.", id=pack.id, what=what))
            return {}
        return entry

    def _hook(self, stored: Stored) -> Files:
        pack, hooks = stored.pack, hook.read(stored)
        for one in hooks:
            matcher = plugin_names.matcher_in_a_plugin(one.matcher, self.name, self._server_names)
            command = _located(one.command, pack)
            self._fields.hooks.setdefault(pack.id, []).append((one.event, command))
            group = structs.replace(one, command=command, matcher=matcher).as_group()
            self._hooks.setdefault(one.event, []).append(group)
        programs = (word for one in hooks for word in WORD.findall(one.command.rpartition("; ")[2])[:1])
        return _other_files(stored, [_file_named(word, pack) for word in programs])


def _path_of_part(pack: Pack) -> str:
    """What `PluginParts` will call the pack when the plugin is added."""
    name = typed_names.flat(pack)
    if pack.kind != SKILL:
        return {SUBAGENT: f"agents/{name}.md", SERVER: f"#mcp/{name}", HOOK: f"#hooks/{pack.id}"}[pack.kind]
    return command_files.CLAUDE.path("commands", pack) if typed_names.NAMESPACE in pack.typed else f"skills/{name}"


def skill_files(stored: Stored) -> Files:
    """A standard skill folder. A manual pack gets both marks, since any tool may come to read it."""
    folder = SkillFolder(stored, policy=stored.info.load == MANUAL)
    files = {file.path: PackFile(folder.content(file), file.executable, file.private) for file in folder.files}
    return {SKILL_MD: _text(stored, _OUR_COMMENT.sub("", folder.draft().content))} | files


def as_json(values: dict[str, Any]) -> PackFile:
    return PackFile(f"{json.dumps(values, indent=2, ensure_ascii=False)}\n".encode(), False)


def _text(stored: Stored, text: str) -> PackFile:
    return PackFile(text.encode(), False, stored.info.private)


def _with_its_limits(agent: Subagent) -> Settings:
    """Its fields. The limit is always a list under `tools`, the one form that every client of plugins knows."""
    own = agent.for_tool.get(CLAUDE, {})
    kept = {key: value for key, value in own.items() if key not in IGNORED_IN_A_PLUGIN}
    denied = {key: kept.pop(key) for key in ("disallowedTools",) if key in kept and not kept.get("tools")}
    fields = subagent_files.limit_fields(Subagent(agent.allow, {CLAUDE: kept}), CLAUDE)
    if fields is None or agent.limits_outside(""):
        raise Problem(tr("A plugin can't enforce its limits."))
    return fields | denied


def _folder(pack: Pack) -> str:
    return f"{ROOT}/{plugin_exports.folder_of(pack.id)}"


def _other_files(stored: Stored, programs: Collection[str] = ()) -> Files:
    """`programs` are run directly. They become executable, as Windows can't mark them so."""
    return {
        f"{plugin_exports.folder_of(stored.info.id)}/{file.path}": PackFile(
            stored.companion(file), file.executable or file.path in programs, file.private
        )
        for file in stored.info.files
    }


def _file_named(word: str, pack: Pack) -> str:
    return pack_folder.file_named(re.sub("[\"']", "", word), pack)


def _located(command: str, pack: Pack) -> str:
    """A hook's command, with each word that names one of the pack's files leading to that in the plugin."""

    def from_the_root(word: re.Match[str]) -> str:
        name = _file_named(word[0], pack)
        return f'"{ROOT}/{name}"' if name else word[0]

    return plugin_exports.with_folder(WORD.sub(from_the_root, command), _folder(pack)) if pack.files else command
