"""The packs that are there and can't be read. None may be taken for absent, or a second one would take its place."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.base.problem import Problem
from skills_manager.hub.workspace import Workspace
from skills_manager.library import origin
from skills_manager.library.catalog import Catalog
from skills_manager.library.origin import Origin


class Unreadable(NamedTuple):
    id: str
    problem: Problem
    came: Origin | None
    """None where not even that can be read, so it may be from any source."""


def from_sources(workspace: Workspace, catalog: Catalog) -> list[Unreadable]:
    """All but those that are known to have no source."""
    reports, found = {problem.pack: problem for problem in reversed(catalog.problems)}, []
    for key, folder in catalog.broken.items():
        try:
            if came := origin.of(folder):
                found.append(Unreadable(key, reports[key], came))
        except Problem:
            found.append(Unreadable(key, reports[key], None))
    if of_a_folder := reports.get(""):  # it may hold any pack that we knew, and that nobody removed
        known = set(workspace.state.backups.latest(catalog.home.history_key))
        lost = known - {*catalog.packs, *catalog.broken, *workspace.dismissed}
        found += (Unreadable(key, of_a_folder, None) for key in sorted(lost))
    return found
