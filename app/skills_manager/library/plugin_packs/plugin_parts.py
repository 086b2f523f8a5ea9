"""Works out the packs that a plugin's commands, subagents, MCP servers and hooks become. None of it is run."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import structs

from skills_manager.adapters import command_files, ids, pack_source
from skills_manager.adapters.kinds import hook, subagent_files, variables
from skills_manager.adapters.kinds.hook import Hook
from skills_manager.adapters.kinds.secret_values import Caution, Hider
from skills_manager.adapters.kinds.server_entries import IN_A_PLUGIN
from skills_manager.adapters.kinds.variables import PACK_FOLDER
from skills_manager.adapters.pack import HOOK, Pack
from skills_manager.adapters.pack_source import SKILL_YAML
from skills_manager.adapters.skill_variables import PLUGIN_ROOT
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode_saved
from skills_manager.library import settings_files
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.importing.named_files import NamedFiles
from skills_manager.library.importing.plugin_lists import Listed, inside, json_in, manifest_at
from skills_manager.library.importing.source_tree import SourceTree
from skills_manager.library.plugin_packs import plugin_exports, plugin_files
from skills_manager.library.plugin_packs.exported_fields import ExportedFields
from skills_manager.library.plugin_packs.plugin_names import ShortNames
from skills_manager.library.tool_files import hook_import, kind_files, rule_files

_NOT_CARRIED = ("lspServers", "outputStyles", "monitors", "userConfig", "channels")
# Claude Code ignores these in a plugin's subagent. In a file of its own they would begin to act.
IGNORED_IN_A_PLUGIN = ("hooks", "mcpServers", "permissionMode")


class Part(NamedTuple):
    path: str
    """What its origin records: its file; or the plugin's root, and then `#hooks`, `#hooks/ID` or `#mcp/NAME`."""
    id: str
    files: Files
    notes: tuple[Problem, ...] = ()


class PluginParts:
    """One plugin at `listed.root` of a tree. `notes` grows with what can't be carried."""

    def __init__(self, tree: SourceTree, listed: Listed, renamed: Mapping[str, str]) -> None:
        """`renamed` has the id of each part that can't go by its own name."""
        self._renamed = renamed
        self.tree, self.root, self.entry = tree, listed.root, listed.entry
        own = {} if listed.entry.get("strict") is False else manifest_at(tree, self.root)
        self.manifest = listed.entry | own
        self.name = listed.name or str(own.get("name") or posixpath.basename(self.root) or "plugin")
        self.notes = [
            Problem(tr("The plugin's `{key}` can't be a pack, so it is left out.", key=key), path=self.root)
            for key in _NOT_CARRIED
            if self.manifest.get(key)
        ]

    def _places(self, key: str, usual: str, *, keeps_the_usual: bool = False) -> list[str]:
        named = _as_list(self.manifest.get(key))
        paths = [path for one in named if (path := inside(self.root, one)) is not None]
        return list(dict.fromkeys([posixpath.join(self.root, usual)] * (keeps_the_usual or not named) + paths))

    def skill_folders(self) -> list[str]:
        """The folders at or under which its skills lie. A list in the marketplace's entry is all that counts."""
        if listed := [
            path for one in _as_list(self.entry.get("skills")) if (path := inside(self.root, one)) is not None
        ]:
            return listed
        is_one_skill = self.tree.names(posixpath.join(self.root, "SKILL.md"))
        return [self.root] if is_one_skill else self._places("skills", "skills", keeps_the_usual=True)

    @cached_property
    def exported(self) -> ExportedFields:
        return ExportedFields.read(self.tree, self.root)

    @cached_property
    def short_names(self) -> ShortNames:
        in_skills = (path for folder in self.skill_folders() for path in self.tree.names(folder))
        skills = [posixpath.basename(posixpath.dirname(path)) for path in in_skills if path.endswith("/SKILL.md")]
        files = self._markdown_in([*self._places("commands", "commands"), *self._places("agents", "agents")])
        others = [re.sub(r"(?:\.agent)?\.md$", "", below, flags=re.I).replace("/", ":") for _, below in files]
        return ShortNames({self.name, str(self.manifest.get("name") or self.name)}, {*skills, *others}, self._renamed)

    def others(self) -> Iterator[Part]:
        """Every part but the skills. One that can't be read is noted, and leaves the rest."""
        readers = [
            *((self._command, file) for file in self._markdown_in(self._places("commands", "commands"))),
            *((self._subagent, file) for file in self._markdown_in(self._places("agents", "agents"))),
        ]
        for read, (path, below) in readers:
            try:
                yield from read(path, below, decode_saved(self.tree.text(path), path))
            except Problem as problem:
                self.notes.append(problem)
        for read_all in (self._servers, self._hooks):
            try:
                yield from read_all()
            except Problem as problem:
                self.notes.append(problem)

    def _markdown_in(self, places: list[str]) -> Iterator[tuple[str, str]]:
        """Each file, with its path from the place that it lies in."""
        for place in places:
            for path in self.tree.names(place):
                if path.lower().endswith(".md") and posixpath.basename(path).upper() != "README.MD":
                    yield path, posixpath.basename(path) if path == place else path[len(place) :].lstrip("/")

    def _command(self, path: str, below: str, text: str) -> Iterator[Part]:
        recognised, text = rule_files.as_command(below, command_files.USUAL), self.short_names.in_text(text)
        for pack in rule_files.read(path, text, recognised, split=False) if recognised and text.strip() else ():
            yield self._with_named_files(path, pack, {"from_elsewhere": True})

    def _subagent(self, path: str, below: str, text: str) -> Iterator[Part]:
        text = self.short_names.in_subagent(text)
        if pack := kind_files.subagent_in(text, path, subagent_files.form_in_a_plugin(below)):
            for own in pack.settings.get("for_tool", {}).values():
                for key in IGNORED_IN_A_PLUGIN:
                    own.pop(key, None)
            yield self._with_named_files(path, pack, {})

    def _with_named_files(self, path: str, pack: Pack, more: dict[str, Any]) -> Part:
        if exported := self._exported_with(pack.instructions):
            pack.instructions = plugin_exports.as_in_its_pack(pack.instructions)
            files, notes = self._files_of(exported)
        else:
            folder = f"{self.tree.top}/{posixpath.dirname(path)}"
            named = NamedFiles(self.tree, folder, {}, is_skill=False, plugin_root=self.root)
            pack.instructions = named.rewritten(pack.instructions)
            files, notes = named.files | self.short_names.in_documents(named.files), named.notes
        return Part(path, pack.id, files | _own_files(pack, more), tuple(notes))

    def _exported_with(self, value: Any) -> str:
        """In a plugin that `skm export` wrote: the pack whose files a text or setting names. Otherwise ''."""
        return plugin_exports.pack_named_in(value) if plugin_exports.is_an_export(self.manifest) else ""

    def _files_of(self, pack_id: str) -> tuple[Files, list[Problem]]:
        return plugin_files.all_in(self.tree, posixpath.join(self.root, plugin_exports.folder_of(pack_id)))

    def _settings(self, key: str, usual: tuple[str, ...], wrapper: str) -> Iterator[dict[str, Any]]:
        """From the usual files, and from the files or values that the manifest has under `key`."""
        named = _as_list(self.manifest.get(key))
        paths = [path for one in (*usual, *named) if (path := inside(self.root, one)) is not None]
        for values in (*(json_in(self.tree, path) for path in dict.fromkeys(paths)), *named):
            found = values.get(wrapper, values) if isinstance(values, dict) else None
            if found and isinstance(found, dict):
                yield variables.in_every_text(found, _with_one_name_for_the_root)

    def _servers(self) -> Iterator[Part]:
        entries = {
            name: one
            for found in self._settings("mcpServers", ("mcp.json", ".mcp.json"), "mcpServers")
            for name, one in found.items()
        }
        for name, entry in entries.items():
            path = posixpath.join(self.root, f"#mcp/{name}")
            try:
                if exported := self._exported_with(entry):
                    entry = plugin_exports.as_in_its_pack(entry)
                uses_the_root = not exported and PACK_FOLDER in json.dumps(entry)
                if uses_the_root and entry.get("command"):
                    entry = entry | {"env": {PLUGIN_ROOT: PACK_FOLDER} | (entry.get("env") or {})}
                pack = settings_files.server_pack(name, entry, IN_A_PLUGIN, "", Caution.SURE)[0]
            except (Problem, AttributeError, TypeError):
                self.notes.append(
                    Problem(tr("The server '{name}' has neither a command nor a URL.", name=name), path=path)
                )
                continue
            pack.description = f"The MCP server {name}, of the plugin {self.name}."
            files, notes = (
                plugin_files.of_a_server(self.tree, self.root, json.dumps(entry)) if uses_the_root else ({}, [])
            )
            if exported:
                files, notes = self._files_of(exported)
            yield Part(path, pack.id, files | _own_files(pack, {}), tuple(notes))

    def _hooks(self) -> Iterator[Part]:
        path = posixpath.join(self.root, "#hooks")
        found = [
            one
            for events in self._settings("hooks", ("hooks/hooks.json",), "hooks")
            for one in hook_import.hooks_in(events, "")
        ]
        self.notes += (Problem(one.message, path=path) for one in found if isinstance(one, Problem))
        by_pack: dict[str, list[Hook]] = {}
        for one in (one for one in found if isinstance(one, Hook)):
            command, matcher = (
                Hider(self.name, Caution.SURE).text(one.command),
                self.short_names.in_matcher(one.matcher),
            )
            pack_id = self._exported_with(command) or self.exported.pack_of_hook(one.event, one.command)
            by_pack.setdefault(pack_id, []).append(structs.replace(one, command=command, matcher=matcher))
        if hooks := by_pack.pop("", None):
            files, notes = plugin_files.named_by(self.tree, self.root, [one.command for one in hooks])
            setting = plugin_exports.SETS_THE_ROOT if files else ""
            hooks = [structs.replace(one, command=setting + one.command) for one in hooks]
            files |= self.short_names.in_documents(files)
            yield self._hook_pack(path, ids.from_name(f"{self.name}-hooks"), hooks, files, notes)
        for key, hooks in by_pack.items():
            hooks = [structs.replace(one, command=plugin_exports.as_in_its_pack(one.command)) for one in hooks]
            yield self._hook_pack(f"{path}/{key}", ids.from_name(key), hooks, *self._files_of(key))

    def _hook_pack(self, path: str, pack_id: str, hooks: list[Hook], files: Files, notes: list[Problem]) -> Part:
        description = f"The hooks of the plugin {self.name}, at {', '.join(dict.fromkeys(one.event for one in hooks))}."
        pack = Pack(pack_id, pack_id, description, pack_source.summary_of(description), kind=HOOK)
        pack.settings = hook.as_settings(hooks)
        return Part(path, pack_id, files | _own_files(pack, {}), tuple(notes))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _with_one_name_for_the_root(text: str) -> str:
    return text.replace("${PLUGIN_ROOT}", PACK_FOLDER).replace(f"${PLUGIN_ROOT}", PACK_FOLDER)


def _own_files(pack: Pack, more: dict[str, Any]) -> Files:
    """With the typed name spelled out, so that it stays if the pack gets another id."""
    pack.summary = pack_source.summary_of(pack.description)
    texts = pack_source.to_files(pack)
    more = more | ({"typed": pack.typed} if pack.typed == pack.id else {})
    if more:
        more = {"format": pack_source.NEWEST_FORMAT} | more
        texts[SKILL_YAML] = pack_source.edit_yaml(texts[SKILL_YAML], more, SKILL_YAML)
    return {name: PackFile(text.encode()) for name, text in texts.items()}
