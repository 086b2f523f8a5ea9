"""The files that pointers lead to.

A pack's own file won't do: its constraints may lie in a second file, its variables are unfilled, and a tool may not be
allowed to read the library. So a pointer leads to a complete copy, which is written when the pointer is given.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence

from skills_manager.routing import reply
from skills_manager.routing.reply import Card, Limits, Reply


def compose(in_full: Sequence[Card], pointers: Sequence[Card], limits: Limits, folders: Sequence[str]) -> Reply:
    """A reply whose files are copies in the first of `folders` that can be written, or else the packs' own."""
    for folder in folders:
        texts, others = ([_moved(card, folder) for card in cards] for cards in (in_full, pointers))
        composed = reply.compose(texts, others, limits)
        with contextlib.suppress(OSError):
            for card in (*texts, *others):
                if card.id in composed.shortened or card.id in composed.pointed:
                    _write(card)
            return composed
    return reply.compose(in_full, pointers, limits)


def written(card: Card, folder: str) -> Card:
    """The card with a copy in `folder` as its file, or as it was if none can be written."""
    with contextlib.suppress(OSError):
        _write(moved := _moved(card, folder))
        return moved
    return card


def _moved(card: Card, folder: str) -> Card:
    """The path ends as a skill's does, which is how a read of it is recognised in the tool's log."""
    return card._replace(file=f"{folder}/{card.id}/SKILL.md")


def _write(card: Card) -> None:
    """`base.atomic` is not used, since importing it would slow every prompt."""
    data = reply.text_of(card, card.prevails_over).encode(errors="replace")
    with contextlib.suppress(OSError), open(card.file, "rb") as file:
        if file.read() == data:
            return
    os.makedirs(os.path.dirname(card.file), 0o700, exist_ok=True)
    staged = f"{card.file}.{os.getpid()}"
    with open(staged, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(data)
    os.replace(staged, card.file)
