"""What the first-run guide needs to know. Nothing here writes."""

from __future__ import annotations

import os
from typing import NamedTuple

from skills_manager.adapters.pack import DELIVERIES
from skills_manager.base.paths import Paths
from skills_manager.delivery.outputs import outputs_of
from skills_manager.hub.setup import importing
from skills_manager.hub.workspace import Workspace
from skills_manager.selection.scope import WhatIf


class Cost(NamedTuple):
    """A tool's tokens in each conversation: the rule text that it reads, and its list of our skills."""

    tool: str
    full: int
    lean: int


def has_library() -> bool:
    paths = Paths.current()
    return os.path.isdir(paths.skills) or os.path.lexists(paths.config)


def new_skills(scope_id: str) -> int:
    """How many skills and rules the tools hold that the library lacks."""
    return len(importing.preview(importing.Request(scope=scope_id)).imported)


def costs(scope_id: str) -> list[Cost]:
    """What each tool would pay for the scope's packs, under full and under lean delivery."""
    with Workspace.reading(cache=False) as workspace:
        scope = workspace.scope(scope_id)
        trials = (scope.what_if(WhatIf(delivery=delivery)) for delivery in DELIVERIES)
        full, lean = (outputs_of(trial, workspace.renderer(scope_id)) for trial in trials)
        return [
            Cost(
                scope.toolbox.tools[key].name,
                full.tokens[key] + full.listing[key],
                lean.tokens[key] + lean.listing[key],
            )
            for key in scope.tools
        ]
