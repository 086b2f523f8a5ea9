"""An item that sync leaves alone, because it is not as we wrote it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from skills_manager.sync.records import Kind

if TYPE_CHECKING:
    from skills_manager.base.atomic import Content

Cause = Literal["edited", "foreign", "damaged", "blocked"]


class Conflict(Struct):
    key: str
    kind: Kind
    path: str
    pack: str
    cause: Cause
    message: str
    line: int = 0
    file: str = ""
    theirs: Content | None = None
    """What is on disk: the file, or just the block."""
    ours: Content | None = None
    source: str = ""
    link: str = ""
    """Where a link leads that the user has yet to allow."""

    @property
    def handle(self) -> str:
        """Names this conflict alone."""
        return f"{self.path}#{self.pack}" if self.kind == "block" else self.path
