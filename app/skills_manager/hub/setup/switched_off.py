"""Keeps what is off or limited in its own tool out of an import, and out of a project's first setup."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.hub.outside_files import OutsideFiles
from skills_manager.library import kind_candidates, own_switches
from skills_manager.library.found import Found, NoPack
from skills_manager.library.in_place import SourcesInPlace
from skills_manager.library.originals import Search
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

    def __init__(self, outside: OutsideFiles, named: Collection[str]) -> None:
        self._outside, self._toolbox, self._named = outside, outside.workspace.toolbox, named
        self._at = cache(self._search_and_switches)

    def applied(self, candidate: Found) -> Found | NoPack:
        """What is named by its own path is imported all the same, with a note: an import switches nothing on."""
        path = candidate.original
        if candidate.kind == "hook":
            return candidate
        file = os.path.dirname(path) if os.path.isfile(os.path.dirname(path)) else path  # see `entry_path`
        for scope_id in self._outside.possible_scopes(path, os.path.dirname(file)):
            search, switches = self._at(scope_id)
            if original := search.original_at(path):
                verdict = switches.for_this_person(original, candidate.pack, candidate.pack.settings.get("server"))
                break
        else:
            return candidate
        if verdict.reason:
            notes = list(own_switches.notes(self._toolbox, [(candidate.pack.id, verdict.reason)]))
            if path not in self._named and candidate.where not in self._named:
                return NoPack(candidate.where, tr("It is switched off or limited there."), notes=notes)
            text = tr("It is switched off or limited there (`{key}`), and its pack is not.", key=verdict.reason.key)
            candidate.notes = [*candidate.notes, Problem(text, path=verdict.reason.file)]
        return kind_candidates.with_denied(candidate, verdict.denied) if verdict.denied else candidate

    def _search_and_switches(self, scope_id: str) -> tuple[Search, OwnSwitches]:
        search = self._outside.search(scope_id)
        return search, OwnSwitches(self._toolbox, search)
