"""Whether the app should offer to set up, or to import. Nothing here writes."""

from __future__ import annotations

import os

from skills_manager.base.paths import Paths
from skills_manager.hub.setup import importing


def has_library() -> bool:
    paths = Paths.current()
    return os.path.isdir(paths.skills) or os.path.lexists(paths.config)


def new_skills(scope_id: str) -> int:
    """How many skills and rules the tools hold that the library lacks."""
    return len(importing.preview(importing.Request(scope=scope_id)).imported)
