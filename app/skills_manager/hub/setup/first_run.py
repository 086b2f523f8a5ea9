"""Whether the app should offer to set up, or to import. Nothing here writes."""

from __future__ import annotations

import os

from skills_manager.base.paths import USER, Paths
from skills_manager.hub.setup import importing
from skills_manager.hub.workspace import Workspace
from skills_manager.selection.scope import Scope


def has_library() -> bool:
    paths = Paths.current()
    return os.path.isdir(paths.skills) or os.path.lexists(paths.config)


def new_skills(scope_id: str) -> int:
    """How many skills and rules the tools hold that the library lacks, and that setup has not dealt with."""
    found = importing.preview(importing.Request(scope=scope_id)).imported
    if not found:
        return 0
    with Workspace.reading() as workspace:
        known = {path for one in {USER, scope_id} for path in _originals(workspace.scope(one))}
    # An original is a file, or the folder of a `SKILL.md`.
    return sum(known.isdisjoint((one.source, os.path.dirname(one.source))) for one in found)


def _originals(scope: Scope) -> list[str]:
    """The user's files that are sources in place, or that stand for a pack of the library."""
    in_place = scope.in_place.variants.values() if scope.in_place else ()
    return [one.original.path for group in (*in_place, *scope.claims.values()) for one in group]
