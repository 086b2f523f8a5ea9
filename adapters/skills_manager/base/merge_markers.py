"""Parses the conflict markers that git leaves in a file that it could not merge."""

from __future__ import annotations

import re
from typing import NamedTuple

from skills_manager.base.text import lines_of

_MARKER = re.compile(r"(?:([<|>])\1{6}(?: .*)?|={7})\r?\n?")


class Hunk(NamedTuple):
    """A place where the two branches differ."""

    ours: list[str]
    theirs: list[str]
    raw: list[str]
    """All its lines, markers included."""


def parse(text: str) -> list[str | Hunk]:
    """Splits a text into the lines that merged and the hunks between them.

    A hunk that never closes is ordinary lines.
    """
    parts: list[str | Hunk] = []
    hunk: Hunk | None = None
    side: list[str] = []
    for line in lines_of(text):
        marker = line[0] if _MARKER.fullmatch(line) else ""
        if marker == "<":
            parts += hunk.raw if hunk else []
            hunk = Hunk(side := [], [], [line])
        elif not hunk:
            parts.append(line)
        else:
            hunk.raw.append(line)
            if marker == ">":
                parts.append(hunk)
                hunk = None
            elif marker == "|":  # the common ancestor, which some settings of git show too
                side = []
            elif marker == "=" and side is not hunk.theirs:
                side = hunk.theirs
            else:
                side.append(line)
    return parts + list(hunk.raw if hunk else ())


def has_any(text: str) -> bool:
    return "<<<<<<< " in text and any(isinstance(part, Hunk) for part in parse(text))


def sides(text: str) -> tuple[str, str]:
    """The text as it would be with every hunk settled for our branch, and for theirs."""
    parts = parse(text)
    ours = "".join(part if isinstance(part, str) else "".join(part.ours) for part in parts)
    theirs = "".join(part if isinstance(part, str) else "".join(part.theirs) for part in parts)
    return ours, theirs


def merged_lines(text: str) -> list[str]:
    """The lines outside every hunk."""
    return [part for part in parse(text) if isinstance(part, str)]
