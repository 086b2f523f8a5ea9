"""Works out the packs that a plugin's commands, subagents, MCP servers and hooks become. None of it is run."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec import structs

from skills_manager.adapters import command_files, ids, pack_source
from skills_manager.adapters.kinds import hook, subagent_files, variables
from skills_manager.adapters.kinds.hook import Hook
from skills_manager.adapters.kinds.secret_values import Caution, Hider
from skills_manager.adapters.kinds.server_entries import IN_A_PLUGIN
from skills_manager.adapters.kinds.variables import PACK_FOLDER
from skills_manager.adapters.pack import HOOK, SKILL, Pack
from skills_manager.adapters.pack_source import SKILL_YAML
from skills_manager.adapters.skill_variables import PLUGIN_ROOT
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode_saved
from skills_manager.library import settings_files
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.found import Found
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

    def _paths(self, named: Any) -> list[str]:
        """The paths inside the plugin that a value of its manifest names."""
        return [path for value in _as_list(named) if (path := inside(self.root, value)) is not None]

    def _places(self, key: str) -> list[str]:
        """Those that the manifest names under `key`, or else the folder of that name."""
        return self._paths(self.manifest[key]) if self.manifest.get(key) else [posixpath.join(self.root, key)]

    def skill_folders(self) -> list[str]:
        """The folders at or under which its skills lie. A list in the marketplace's entry is all that counts."""
        if listed := self._paths(self.entry.get("skills")):
            return listed
        if self.tree.names(posixpath.join(self.root, "SKILL.md")):
            return [self.root]
        return list(dict.fromkeys([posixpath.join(self.root, "skills"), *self._places("skills")]))

    @cached_property
    def exported(self) -> ExportedFields:
        return ExportedFields.read(self.tree, self.root)

    @cached_property
    def short_names(self) -> ShortNames:
        in_skills = (path for folder in self.skill_folders() for path in self.tree.names(folder))
        skills = [posixpath.basename(posixpath.dirname(path)) for path in in_skills if path.endswith("/SKILL.md")]
        files = [*self._markdown_in("commands"), *self._markdown_in("agents")]
        others = [re.sub(r"(?:\.agent)?\.md$", "", below, flags=re.I).replace("/", ":") for _, below in files]
        return ShortNames({self.name, str(self.manifest.get("name") or self.name)}, {*skills, *others}, self._renamed)

    def others(self) -> Iterator[Found]:
        """Every part but the skills. One that can't be read is noted, and leaves the rest.

        Its `where` is its file; or the plugin's root, and then `#hooks`, `#hooks/ID` or `#mcp/NAME`.
        """
        for key, read in (("commands", self._command), ("agents", self._subagent)):
            for path, below in self._markdown_in(key):
                try:
                    yield from read(path, below, decode_saved(self.tree.text(path), path))
                except Problem as problem:
                    self.notes.append(problem)
        for read_all in (self._servers, self._hooks):
            try:
                yield from read_all()
            except Problem as problem:
                self.notes.append(problem)

    def _markdown_in(self, key: str) -> Iterator[tuple[str, str]]:
        """Each file, with its path from the place that it lies in."""
        for place in dict.fromkeys(self._places(key)):
            for path in self.tree.names(place):
                if path.lower().endswith(".md") and posixpath.basename(path).upper() != "README.MD":
                    yield path, posixpath.basename(path) if path == place else path[len(place) :].lstrip("/")

    def _command(self, path: str, below: str, text: str) -> Iterator[Found]:
        recognised, text = rule_files.as_command(below, command_files.USUAL), self.short_names.in_text(text)
        for pack in rule_files.read(path, text, recognised, split=False) if recognised and text.strip() else ():
            yield self._with_named_files(path, pack, {"from_elsewhere": True})

    def _subagent(self, path: str, below: str, text: str) -> Iterator[Found]:
        text = self.short_names.in_subagent(text)
        if pack := kind_files.subagent_in(text, path, subagent_files.form_in_a_plugin(below)):
            for own in pack.settings.get("for_tool", {}).values():
                for key in IGNORED_IN_A_PLUGIN:
                    own.pop(key, None)
            yield self._with_named_files(path, pack, {})

    def _with_named_files(self, path: str, pack: Pack, more: dict[str, Any]) -> Found:
        if exported := self._exported_with(pack.instructions):
            pack.instructions = plugin_exports.as_in_its_pack(pack.instructions)
            files, notes = self._files_of(exported)
        else:
            folder = f"{self.tree.top}/{posixpath.dirname(path)}"
            named = NamedFiles(self.tree, folder, {}, is_skill=False, plugin_root=self.root)
            pack.instructions = named.rewritten(pack.instructions)
            files, notes = named.files | self.short_names.in_documents(named.files), named.notes
        return _part(path, pack, files, notes, more)

    def _exported_with(self, value: Any) -> str:
        """In a plugin that `skm export` wrote: the pack whose files a text or setting names. Otherwise ''."""
        return plugin_exports.pack_named_in(value) if plugin_exports.is_an_export(self.manifest) else ""

    def _files_of(self, pack_id: str) -> tuple[Files, list[Problem]]:
        return plugin_files.all_in(self.tree, posixpath.join(self.root, plugin_exports.folder_of(pack_id)))

    def _settings(self, key: str, usual: tuple[str, ...]) -> Iterator[dict[str, Any]]:
        """From the usual files, and from the files or values that the manifest has under `key`."""
        named = _as_list(self.manifest.get(key))
        paths = self._paths([*usual, *named])
        for values in (*(json_in(self.tree, path) for path in dict.fromkeys(paths)), *named):
            found = values.get(key, values) if isinstance(values, dict) else None
            if found and isinstance(found, dict):
                yield variables.in_every_text(found, _with_one_name_for_the_root)

    def _servers(self) -> Iterator[Found]:
        entries: dict[str, Any] = {}
        for found in self._settings("mcpServers", ("mcp.json", ".mcp.json")):
            entries |= found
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
            files, notes = self._files_of(exported) if exported else ({}, [])
            if uses_the_root:
                files, notes = plugin_files.of_a_server(self.tree, self.root, json.dumps(entry))
            yield _part(path, pack, files, notes, {})

    def _hooks(self) -> Iterator[Found]:
        path = posixpath.join(self.root, "#hooks")
        settings = list(self._settings("hooks", ("hooks/hooks.json",)))
        by_pack: dict[str, list[Hook]] = {}
        for found in (found for events in settings for found in hook_import.hooks_in(events, "")):
            if isinstance(found, Problem):
                self.notes.append(Problem(found.message, path=path))
                continue
            command = Hider(self.name, Caution.SURE).text(found.command)
            matcher = self.short_names.in_matcher(found.matcher)
            pack_id = self._exported_with(command) or self.exported.pack_of_hook(found.event, found.command)
            by_pack.setdefault(pack_id, []).append(structs.replace(found, command=command, matcher=matcher))
        if hooks := by_pack.pop("", None):
            files, notes = plugin_files.named_by(self.tree, self.root, [one.command for one in hooks])
            setting = plugin_exports.SETS_THE_ROOT if files else ""
            hooks = [structs.replace(one, command=setting + one.command) for one in hooks]
            files |= self.short_names.in_documents(files)
            yield self._hook_pack(path, ids.from_name(f"{self.name}-hooks"), hooks, files, notes)
        for key, hooks in by_pack.items():
            hooks = [structs.replace(one, command=plugin_exports.as_in_its_pack(one.command)) for one in hooks]
            yield self._hook_pack(f"{path}/{key}", ids.from_name(key), hooks, *self._files_of(key))

    def _hook_pack(self, path: str, pack_id: str, hooks: list[Hook], files: Files, notes: list[Problem]) -> Found:
        description = f"The hooks of the plugin {self.name}, at {', '.join(dict.fromkeys(one.event for one in hooks))}."
        pack = Pack(pack_id, pack_id, description, pack_source.summary_of(description), kind=HOOK)
        pack.settings = hook.as_settings(hooks)
        return _part(path, pack, files, notes, {})


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _with_one_name_for_the_root(text: str) -> str:
    return text.replace("${PLUGIN_ROOT}", PACK_FOLDER).replace(f"${PLUGIN_ROOT}", PACK_FOLDER)


def _part(path: str, pack: Pack, files: Files, notes: list[Problem], more: dict[str, Any]) -> Found:
    """Its `skill.yaml` gets `more`, and the typed name spelled out, so that it stays if the pack gets another id."""
    pack.summary = pack_source.summary_of(pack.description)
    texts = pack_source.to_files(pack)
    more = more | ({"typed": pack.typed} if pack.typed == pack.id else {})
    if more:
        more = {"format": pack_source.NEWEST_FORMAT} | more
        texts[SKILL_YAML] = pack_source.edit_yaml(texts[SKILL_YAML], more, SKILL_YAML)
    own_files = {name: PackFile(text.encode()) for name, text in texts.items()}
    return Found(path, pack, files | own_files, "command" if pack.kind == SKILL else pack.kind, list(notes))
