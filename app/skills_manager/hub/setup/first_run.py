"""What the first-run guide needs to know. Nothing here writes."""

from __future__ import annotations

import os
from typing import NamedTuple

from skills_manager.base.paths import Paths
from skills_manager.hub.setup import importing
from skills_manager.hub.sync.scope_plan import plan_scope
from skills_manager.hub.workspace import Workspace
from skills_manager.settings.files import DELIVERIES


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
    """Plans the scope once in each delivery, with the packs that are on in it."""
    tokens = []
    for delivery in DELIVERIES:
        with Workspace.reading(cache=False) as workspace:
            workspace.scope(scope_id).file.delivery = delivery
            report, _ = plan_scope(workspace, scope_id)
            names = {key: workspace.toolbox.tools[key].name for key in report.tools}
            tokens.append({key: report.tokens[key] + report.listing[key] for key in report.tools})
    full, lean = tokens
    return [Cost(name, full.get(key, 0), lean[key]) for key, name in names.items()]
