"""One thing that a tool loads."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from skills_manager.adapters.prompt import Layer as Layer
from skills_manager.adapters.prompt import Line
from skills_manager.settings.switches import Reason


class Loaded(Struct, frozen=True, gc=False):
    kind: str
    """`instructions`, `rule` or `command`; or a kind of pack, such as `skill`."""
    name: str
    """As the tool calls it."""
    path: str
    """Its main file, as the tool names it. For an entry, the settings file."""
    layer: Layer
    text: str = ""
    """What the tool sends of it: an instruction file's text, or a skill's line in the list."""
    always: bool = True
    """Whether `text` is in every conversation. False for a rule that waits for certain files, or to be typed."""
    certain: bool = True
    """False where only some editions or settings of the tool read that place."""
    switched_off_by: Reason | None = None
    """The tool's own switch, if that keeps it from loading after all."""
    pack: str = ""
    """The pack that its version header names, if it has one."""
    outranked: bool = False
    """Whether the tool skips it for another of the same name."""
    line: Line | None = None
    """The parts of a skill's or command's `text`, by which the tool cuts it."""
    is_pointer: bool = False
    """Whether a rule only points to its pack's text, as a skill's line does."""
    entry: Any = None
    """A server's settings."""

    @property
    def is_on(self) -> bool:
        return not (self.switched_off_by or self.outranked)
