"""Two texts, and how they differ."""

from __future__ import annotations

import difflib
import os
from typing import NamedTuple

from skills_manager.base import atomic
from skills_manager.base.atomic import Content, Copy
from skills_manager.base.language import tr
from skills_manager.base.text import MAX_TEXT_BYTES, clean, digest, lines_of


class Diff(NamedTuple):
    path: str
    old: str
    """What is on disk."""
    new: str
    """What sync would write."""
    conflict: bool = False

    def unified(self, name: str, sides: tuple[str, str] | None = None) -> str:
        old, new = sides or (tr("on disk"), tr("from the library"))
        labels = f"{name} ({tr('{side}, in conflict', side=old) if self.conflict else old})", f"{name} ({new})"
        lines = difflib.unified_diff(lines_of(self.old), lines_of(self.new), *labels)
        text = "".join(line if line.endswith("\n") else line + "\n" for line in lines)
        return text or tr("{name}: differs in its mode or line endings, or can't be compared", name=name) + "\n"


def as_text(content: Content | None) -> str:
    try:
        if isinstance(content, Copy) and os.path.getsize(content.path) > 2 * MAX_TEXT_BYTES:
            return tr("(too large to show, digest {digest})", digest=content.digest[:12]) + "\n"
        data = atomic.as_bytes(content or b"")
    except OSError as error:
        return f"({error.strerror})\n"
    if len(data) > 2 * MAX_TEXT_BYTES or b"\0" in data[:8000]:
        return tr("(binary, {size:,} bytes, digest {digest})", size=len(data), digest=digest(data)[:12]) + "\n"
    return clean(data.decode(errors="replace"))
