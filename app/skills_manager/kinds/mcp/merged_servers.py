"""Codex merges a project's server with the user's one of the same name, key by key.

If the two differ, the user's token goes to the project's address, or Codex does not start. So ours is renamed.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from skills_manager.adapters.documents.addresses import Key, entry_path
from skills_manager.adapters.kinds import server_entries
from skills_manager.adapters.kinds.server_entries import CODEX
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.tools import McpPlace
from skills_manager.base.boundary import NO_BOUNDARY, Boundary
from skills_manager.base.language import tr
from skills_manager.base.paths import Paths, join, real, shown
from skills_manager.base.problem import Problem
from skills_manager.delivery import lockfile
from skills_manager.library import audience, settings_files
from skills_manager.selection.scope import Scope
from skills_manager.settings import projects


def of(scope: Scope) -> MergedServers | None:
    """None unless Codex is on, and has a place for servers at both levels."""
    if CODEX not in (*scope.tools, *scope.personal_tools):
        return None
    at_home, in_projects = (scope.toolbox.native_places(CODEX, user=user).mcp for user in (True, False))
    return MergedServers(scope, at_home, in_projects) if at_home and in_projects else None


class MergedServers:
    def __init__(self, scope: Scope, at_home: McpPlace, in_projects: McpPlace) -> None:
        self._scope = scope
        self._at_home, self._in_projects = at_home, in_projects
        self._file = join(scope.root, in_projects.path)

    def name_for(self, name: str, entry: Settings) -> str:
        """The name under which Codex gets our entry in this scope."""
        level = "user" if self._scope.is_user else "project"
        others = (f"{name}-{level}{number or ''}" for number in itertools.count())
        for choice in itertools.chain([name], others):
            # The lock file keeps another name for everyone, and one person's home changes nothing that is committed.
            if choice == name and name not in self._locked and f"{name}-{level}" in self._locked:
                continue
            if not self._would_merge(choice, entry) or (choice in self._locked and choice in self._committed):
                break
        return choice

    def problems(self, ours: dict[str, Settings]) -> Iterator[Problem]:
        """The clashes that remain in a project once it holds `ours`, by name."""
        scope = self._scope
        if scope.is_user or not self._users:
            return
        on_disk = _servers(self._file, self._in_projects, scope.boundary)
        staying = {name: entry for name, entry in on_disk.items() if not self._is_ours(name)}
        for name, entry in (staying | ours).items():
            if self._would_merge(name, entry):
                yield Problem(
                    tr(
                        "Codex merges this server '{name}' with another one of yours."
                        " It may send your token there, or fail to start.",
                        name=name,
                    ),
                    path=self._file,
                    fix=tr("Rename yours in {path} before you start Codex here.", path=shown(self._at_home.path)),
                )

    def _is_ours(self, name: str) -> bool:
        return entry_path(real(self._file), name) in self._written

    def _would_merge(self, name: str, entry: Settings) -> bool:
        if self._scope.is_user:
            return any(name in found and self._differ(name, found[name], entry) for found in self._in_each_project)
        return name in self._users and self._differ(name, entry, self._users[name])

    def _differ(self, name: str, in_project: Any, at_home: Any) -> bool:
        """The project's references may stand for what the user's entry spells out."""
        try:
            users, values = server_entries.from_entry(name, at_home, self._at_home)
            theirs, their_values = server_entries.from_entry(name, in_project, self._at_home)
        except Problem:  # with no command or address of its own, it only adjusts the other
            return False
        users, theirs = users.filled(values), theirs.filled(values | their_values)
        return users.launch.get("url") != theirs.launch.get("url") or not theirs.leads_to_the_same(users)

    @cached_property
    def _users(self) -> dict[str, Any]:
        is_one_file = real(self._file) == real(self._at_home.path)
        return {} if is_one_file else _servers(self._at_home.path, self._at_home, NO_BOUNDARY)

    @cached_property
    def _in_each_project(self) -> list[dict[str, Any]]:
        folders = projects.folders(Paths.current().projects)
        return [_servers(join(top, self._in_projects.path), self._in_projects, Boundary(top)) for top in folders]

    @cached_property
    def _locked(self) -> set[str]:
        entries = lockfile.locked_entries(self._scope.lock)
        return {key.pointer[-1] for key in entries if isinstance(key, Key) and key.path == self._in_projects.path}

    @cached_property
    def _written(self) -> set[str]:
        return set(self._scope.our_entries())

    @cached_property
    def _committed(self) -> dict[str, Any]:
        return audience.committed_servers(self._file, self._in_projects)


def _servers(path: str, place: McpPlace, boundary: Boundary) -> dict[str, Any]:
    try:
        return settings_files.servers_in(boundary.check(path), place)
    except Problem:  # Codex does not start with such a file, and `doctor` names it
        return {}
