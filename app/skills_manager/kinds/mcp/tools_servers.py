"""The MCP servers in a tool's settings, each with the pack that it stands for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from skills_manager.adapters import ids
from skills_manager.adapters.pack import SERVER
from skills_manager.adapters.tools import McpPlace
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.library import settings_files
from skills_manager.library.catalog import Stored
from skills_manager.selection.scope import Scope
from skills_manager.settings.switches import Effect, Subject, Switches


class ServerEntry(NamedTuple):
    name: str
    values: Any
    place: McpPlace
    stored: Stored | None
    """None for a server of the user's that is no pack."""


class ToolsServers:
    """Those at one scope's own level, as they are on the disk. Our own server is not among them."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._switches = Switches(
            scope.toolbox, scope.boundary.project, lambda path: settings_files.text_in(scope.boundary.check(path))
        )

    def of(self, tool: str) -> Iterator[ServerEntry]:
        scope = self._scope
        if not (place := scope.toolbox.native_places(tool, user=scope.is_user).mcp):
            return
        for path in filter(os.path.isfile, (join(scope.root, file) for file in place.files)):
            try:
                entries = settings_files.servers_in(scope.boundary.check(path), place)
            except Problem:  # `doctor` reports it
                continue
            for name, values in entries.items():
                reason = self._switches.verdict(tool, Subject("mcp_servers", name, name, path, values)).reason
                if not reason or reason.effect is not Effect.OFF:
                    yield ServerEntry(name, values, place, self._pack_of(name, path))

    def _pack_of(self, name: str, path: str) -> Stored | None:
        stored = self._packs.get(ids.from_name(name))
        own = self._originals.get((path, name), stored)
        return stored if stored and own and own.info.content == stored.info.content else None

    @cached_property
    def _packs(self) -> dict[str, Stored]:
        """By the names that tools may know them by."""
        scope = self._scope
        on = (scope.packs[key] for key in (*scope.on.reasons, *scope.on.personal) if key in scope.packs)
        servers = {stored.info.id: stored for stored in on if stored.info.kind == SERVER}
        return {ids.from_name(one.info.typed): one for one in servers.values() if one.info.typed} | servers

    @cached_property
    def _originals(self) -> dict[tuple[str, str], Stored | None]:
        """By file and name. A tool may keep another server of its own under a pack's name."""
        in_place = self._scope.in_place
        groups = (*in_place.variants.values(), *in_place.in_the_way.values()) if in_place else ()
        return {(one.original.file, one.original.name): one.stored for group in groups for one in group}
