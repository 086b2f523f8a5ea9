"""One thing that a tool loads."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from skills_manager.settings.switches import Reason

Layer = Literal["user", "project", "plugin"]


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
