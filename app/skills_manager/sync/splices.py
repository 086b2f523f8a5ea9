"""The difference between two texts, in a size that depends on the change and not on the texts."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from msgspec import Struct

from skills_manager.sync.redacted import pattern_for

_STRIDES = (1 << 14, 1 << 7, 1)


class Splice(Struct, array_like=True):
    """Puts `text` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def applied(splices: Sequence[Splice], text: str) -> str:
    pieces, position = [], 0
    for splice in splices:
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    return "".join([*pieces, text[position:]])


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many characters or pieces two texts share at their start, and how many more at their end."""
    shortest, head, tail = min(len(old), len(new)), 0, 0
    for size in _STRIDES:
        while head + size <= shortest and old[head : head + size] == new[head : head + size]:
            head += size
    for size in _STRIDES:
        while head + tail + size <= shortest and old[-tail - size : -tail or None] == new[-tail - size : -tail or None]:
            tail += size
    return head, tail


def between(old: str, new: str, secrets: Collection[str]) -> list[Splice]:
    """What makes `new` out of `old`. No splice holds only a part of a secret, which could not be taken out of it."""
    from difflib import SequenceMatcher

    # An escaped character takes up to twelve.
    margin = 12 * max(map(len, secrets), default=0)
    head, tail = (max(0, length - margin) for length in common_ends(old, new))
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    # Each string is a piece by itself, so that none of a neighbour's is kept, even in a file that is all one line.
    boundary = re.compile(rf"""({pattern_for(secrets, middles[1])}|[\n,"'])""")
    old_pieces, new_pieces = (list(filter(None, boundary.split(middle))) for middle in middles)
    first, last = common_ends(old_pieces, new_pieces)
    starts = list(accumulate(map(len, old_pieces), initial=head))[first:]
    old_pieces, new_pieces = (pieces[first : len(pieces) - last] for pieces in (old_pieces, new_pieces))
    return [
        Splice(starts[old_first], starts[old_end], "".join(new_pieces[new_first:new_end]))
        for verb, old_first, old_end, new_first, new_end in SequenceMatcher(None, old_pieces, new_pieces).get_opcodes()
        if verb != "equal"
    ]
