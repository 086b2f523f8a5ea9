"""The user's own MCP servers: entries in a tool's settings, or in any JSON file that they name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from skills_manager.adapters.documents import tool_state
from skills_manager.adapters.documents.addresses import entry_path
from skills_manager.adapters.kinds.server_entries import IN_ANY_JSON_FILE
from skills_manager.adapters.secret_patterns import Caution
from skills_manager.adapters.tools import McpPlace, Places
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.library import settings_files
from skills_manager.library.files import audience
from skills_manager.library.found import Found, NoPack
from skills_manager.library.tool_files.kind_candidates import as_found


def places(of_a_tool: Places) -> tuple[str, ...]:
    return tuple(of_a_tool.mcp.files) if of_a_tool.mcp else ()


def found_in(path: str, of_a_tool: Places | None) -> Iterator[Found | NoPack]:
    if of_a_tool and of_a_tool.mcp:
        yield from _servers_in(path, of_a_tool.mcp)
    elif path.lower().endswith((".json", ".jsonc")):
        for place in IN_ANY_JSON_FILE:
            yield from _servers_in(path, place)


def _servers_in(path: str, place: McpPlace) -> Iterator[Found | NoPack]:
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
            yield replace(as_found(source, pack), secrets=secrets)
        except Problem as problem:
            yield NoPack(source, problem=problem)
