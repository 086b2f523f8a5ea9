"""Whether the app should offer to set up, or to import. Nothing here writes."""

from __future__ import annotations

import os
from collections import Counter
from typing import NamedTuple

from skills_manager.adapters.pack import SERVER
from skills_manager.base.paths import USER, Paths
from skills_manager.hub.outside_files import OutsideFiles
from skills_manager.hub.setup import intake
from skills_manager.hub.workspace import Workspace


def has_library() -> bool:
    paths = Paths.current()
    return os.path.isdir(paths.skills) or os.path.lexists(paths.config)


class News(NamedTuple):
    counts: Counter[str]
    """By kind."""
    tool: str = ""
    """The name of the tool that has them all, where they are MCP servers."""


def news(scope_id: str) -> News:
    """What the tools hold that the library lacks, and that setup has not dealt with."""
    with Workspace.reading() as workspace:
        found = intake.preview(workspace, intake.Request(scope=scope_id, new_only=True))
        counts = Counter(one.kind for one in found.imported)
        if set(counts) != {SERVER}:
            return News(counts)
        ids = {one.id for one in found.imported}
        sources = {one.source for one in (*found.imported, *found.skipped) if one.id in ids}
        originals = (one for scope in {USER, scope_id} for one in OutsideFiles(workspace).search(scope).found())
        tools = {one.tool for one in originals if one.path in sources}
        return News(counts, workspace.toolbox.tools[tools.pop()].name if len(tools) == 1 else "")
