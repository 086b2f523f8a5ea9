"""Finds the subagents, MCP servers and hooks in a file, for an import."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from skills_manager.adapters import headers
from skills_manager.adapters.documents import tool_state
from skills_manager.adapters.documents.addresses import entry_path
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.secret_patterns import Caution
from skills_manager.adapters.tools import McpPlace
from skills_manager.base.language import tr
from skills_manager.base.paths import read_text
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.library import audience, kind_files, reader, settings_files
from skills_manager.library.found import OURS, Found, NoPack
from skills_manager.library.pack_files import Files
from skills_manager.settings.toolbox import Toolbox

_OUR_HOOK = re.compile(r"(?:skm|skills_manager\.cli)\S* hook run\b|/\.agents/command-files/")
_ANY_SERVERS = (McpPlace("", format="claude-code"), McpPlace("", "servers", format="vscode"))


class KindFinder:
    """Knows a file by the tool's place that it lies in, on this machine or in any project."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._subagents: dict[str, str] = {}
        self._servers: dict[str, McpPlace] = {}
        self._hooks: set[str] = set()
        for places in (toolbox.native_places(tool, user=user) for user in (True, False) for tool in toolbox.tools):
            for folder in places.subagents if places.subagent_format else ():
                self._subagents.setdefault(f"/{folder.lstrip('/')}/", places.subagent_format)
            if places.mcp:
                self._servers = {f"/{file.lstrip('/')}": places.mcp for file in places.mcp.files} | self._servers
            if hooks := places.pack_hooks:
                self._hooks |= {f"/{file.lstrip('/')}" for file in (hooks.path, hooks.local) if file}

    def in_file(self, path: str, *, is_named: bool) -> Iterator[Found | NoPack]:
        """Hooks are taken only from a file that the user named. A named JSON file is tried wherever it lies."""
        if form := next((form for folder, form in self._subagents.items() if folder in path), ""):
            yield from self._subagent(path, form)
            return
        known = [place for file, place in self._servers.items() if path.endswith(file)][-1:]
        has_hooks = any(map(path.endswith, self._hooks))
        is_any = is_named and not known and not has_hooks and path.lower().endswith((".json", ".jsonc"))
        for place in _ANY_SERVERS if is_any else known:
            yield from self._servers_in(path, place)
        if is_named and (has_hooks or is_any):
            yield from self._hooks_in(path)

    def _subagent(self, path: str, form: str) -> Iterator[Found | NoPack]:
        text = read_text(path) or ""
        if headers.find(clean(text)):
            yield NoPack(path, tr(OURS))
        elif pack := kind_files.subagent_in(text, path, form):
            yield _candidate(path, pack, {}, "subagent")

    def _servers_in(self, path: str, place: McpPlace) -> Iterator[Found | NoPack]:
        entries = settings_files.servers_in(path, place)
        committed = audience.committed_servers(path, place) if entries else {}
        for name, entry in entries.items():
            source = entry_path(path, name)
            if tool_state.is_switched_off(entry):
                yield NoPack(source, tr("It is switched off there."))
                continue
            try:
                caution = Caution.LIKELY if committed.get(name) == entry else Caution.PRIVATE
                pack, secrets = settings_files.server_pack(name, entry, place, path, caution)
                yield replace(_candidate(source, pack, {}, "mcp"), secrets=secrets)
            except Problem as problem:
                yield NoPack(source, problem=problem)

    def _hooks_in(self, path: str) -> Iterator[Found | NoPack]:
        from skills_manager.library import hook_import

        found = list(hook_import.hooks_in(settings_files.values_in(path).get("hooks"), path))
        yield from (NoPack(path, problem=one) for one in found if isinstance(one, Problem))
        hooks = [one for one in found if not isinstance(one, Problem) and not _OUR_HOOK.search(one.command)]
        for pack, scripts in hook_import.as_packs(hooks, path):
            candidate = _candidate(entry_path(path, pack.id), pack, scripts, "hook")
            if scripts:
                text = tr("'{id}' takes these files along: {files}.", id=pack.id, files=", ".join(scripts))
                candidate.notes.append(Problem(text, path=path))
            yield candidate


def with_denied(candidate: Found, denied: Collection[str]) -> Found:
    """A server, with the tools that its own tool refuses outside the entry."""
    pack = settings_files.with_denied(candidate.pack, denied)
    return replace(_candidate(candidate.where, pack, {}, "mcp"), secrets=candidate.secrets)


def _candidate(source: str, pack: Pack, others: Files, kind: str) -> Found:
    files = kind_files.own_files(pack) | others
    # Read back, so that it is checked, and compares with the library's packs.
    as_stored = reader.from_files(f"{os.path.dirname(source)}/{pack.id}", files)
    return Found(source, as_stored, files, kind)
