"""Keeps what is off or limited in its own tool out of an import, and out of a project's first setup."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache
from urllib.parse import unquote

from skills_manager.base.language import tr
from skills_manager.base.paths import USER, within
from skills_manager.base.problem import Problem
from skills_manager.hub.workspace import Workspace
from skills_manager.library import kind_candidates, own_switches
from skills_manager.library.found import Found
from skills_manager.library.in_place import SourcesInPlace
from skills_manager.library.originals import Original, Role, Search
from skills_manager.library.own_switches import OwnSwitches
from skills_manager.selection.scope import Scope
from skills_manager.settings.switches import Effect


def to_disable(scope: Scope, in_place: SourcesInPlace) -> list[str]:
    """The sources that only this person has off or limited, and that the project does not pass on yet.

    Sync may not follow personal settings, so setup writes the decision into `project.yaml`.
    """
    decided = {*scope.lock.packs, *scope.file.packs, *scope.file.disabled}
    new = {key: reason for key, reason in in_place.off_for_this_person.items() if key not in decided}
    unknown = [(key, reason) for key, reason in new.items() if reason.effect is Effect.UNKNOWN]
    if problem := next(own_switches.notes(scope.toolbox, unknown), None):
        raise problem  # switching them off for the team would outlast the mending
    return list(new)


class ImportFilter:
    """Finds the tool's place that a candidate lies in, at home or in any project, and asks that tool's switches."""

    def __init__(self, workspace: Workspace, named: Collection[str]) -> None:
        self._workspace, self._named = workspace, named
        self._at = cache(self._search_and_switches)

    def applied(self, candidate: Found) -> Found:
        """What is named by its own path is imported all the same, with a note: an import switches nothing on."""
        path = os.path.dirname(candidate.source) if candidate.kind == "skill" else candidate.source
        if not candidate.pack or candidate.kind == "hook":
            return candidate
        for scope_id in _possible_scopes(path, self._workspace.paths.home):
            search, switches = self._at(scope_id)
            if original := _original_at(search, path):
                verdict = switches.for_this_person(original, candidate.pack, candidate.pack.settings.get("server"))
                break
        else:
            return candidate
        if verdict.reason:
            notes = list(own_switches.notes(self._workspace.toolbox, [(candidate.pack.id, verdict.reason)]))
            if path not in self._named and candidate.source not in self._named:
                return Found(candidate.source, skipped=tr("It is switched off or limited there."), notes=notes)
            text = tr("It is switched off or limited there (`{key}`), and its pack is not.", key=verdict.reason.key)
            candidate.notes = [*candidate.notes, Problem(text, path=verdict.reason.file)]
        return kind_candidates.with_denied(candidate, verdict.denied) if verdict.denied else candidate

    def _search_and_switches(self, scope_id: str) -> tuple[Search, OwnSwitches]:
        workspace = self._workspace
        root = workspace.paths.home if scope_id == USER else scope_id
        search = Search(workspace.toolbox, root, workspace.boundary(scope_id), ())
        return search, OwnSwitches(workspace.toolbox, search)


def _possible_scopes(path: str, home: str) -> list[str]:
    """A project ends where a tool's hidden folder begins, or holds the file itself."""
    above_hidden = [path[:at] for at in range(len(path) - 1, 0, -1) if path.startswith("/.", at)]
    is_an_entry = os.path.isfile(os.path.dirname(path))
    beside = [] if os.path.isdir(path) else [os.path.dirname(os.path.dirname(path) if is_an_entry else path)]
    return [USER, *(folder for folder in dict.fromkeys([*above_hidden, *beside]) if folder != home)]


def _original_at(search: Search, path: str) -> Original | None:
    if (file := os.path.dirname(path)) in search.server_places:
        return Original(path, Role.SERVER, file, search.tool_of[file], unquote(os.path.basename(path)))
    if path in search.files and os.path.isfile(path):
        return Original(path, Role.INSTRUCTIONS, search.root)
    place = max((folder for folder in search.folders if within(path, folder)), key=len, default="")
    return Original(path, search.folders[place], place) if place else None
