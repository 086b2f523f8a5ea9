"""Something that an import came across."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from skills_manager.adapters.pack import Pack
from skills_manager.base.atomic import Content
from skills_manager.base.language import later
from skills_manager.base.problem import Problem

OURS = later("Skills Manager generated it.")
File = tuple[str, Content, int]
"""A file to write: its name from the pack's folder, its content and its mode."""


@dataclass
class Found:
    """Something that import came across. It has a `pack`, or else `skipped` or `error` says why not."""

    source: str
    """The file that was read."""
    pack: Pack | None = None
    files: list[File] = field(default_factory=list)
    skipped: str = ""
    error: Problem | None = None
    notes: list[Problem] = field(default_factory=list)
    kind: Literal["skill", "command", "rule", "shared", "subagent", "mcp", "hook"] = "skill"
    original: dict[str, str] = field(default_factory=dict)
    """The source files whose whole content is in the pack, with their digests when they were read."""
    secrets: dict[str, str] = field(default_factory=dict)
    """Of a server: the values that its pack has only references to."""
