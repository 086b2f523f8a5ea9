"""Telling git's conflict markers in generated text, which are ours to mend, from those in the user's."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.adapters.documents.marked_text import SharedFile
from skills_manager.base import merge_markers
from skills_manager.base.merge_markers import Hunk

_OUR_COMMENT = re.compile(r"(?:<!--|#) skills-manager[/ ]")


def _gist(line: str) -> str:
    """A rule file shows a pack's headings at another depth."""
    return line.strip().lstrip("#").strip()


def holds_an_edit(lines: Iterable[str], sources: Iterable[str]) -> bool:
    """Whether a line was typed by hand: one that is in none of the texts that it could have been generated from."""
    unexplained = {_gist(line) for line in lines if not _OUR_COMMENT.match(line)} - {""}
    for text in sources:
        unexplained -= set(map(_gist, text.splitlines()))
        if not unexplained:
            break
    return bool(unexplained)


class Untangled(NamedTuple):
    file: SharedFile
    """With the blocks of both branches. Hunks that touch the user's text are still in it."""
    blocks: set[str]
    """The blocks that both branches changed. They hold our branch's lines, and have to be written anew."""
    from_hunks: set[str]
    """The lines that stood between markers. They come from commits, so git still has them."""


def untangle(text: str) -> Untangled | None:
    """None if no hunk of a shared file lies wholly inside our blocks."""
    if not merge_markers.has_any(text):
        return None
    parts = merge_markers.parse(text)
    ours, theirs = map(SharedFile, merge_markers.sides(text))
    if ours.damage or theirs.damage:
        return None
    users = _users_hunks(parts, ours, side=0) | _users_hunks(parts, theirs, side=1)
    lines: list[str] = []
    from_hunks: set[str] = set()
    for index, part in enumerate(parts):
        if isinstance(part, str):
            lines.append(part)
        elif index in users:
            lines += part.raw
        else:
            lines += part.ours
            from_hunks.update(line.rstrip("\r\n") for line in part.raw)
    file = SharedFile("".join(lines))
    if not from_hunks or any(damage.stray_marker for damage in file.damage):
        return None
    if any(merge_markers.has_any(block.text) for block in file.blocks):
        return None
    differing = set()
    for block in theirs.blocks:
        if not (mine := file.get(block.id)):
            file.put(block.id, block.text)
        elif mine.text != block.text:
            differing.add(block.id)
    return Untangled(file, differing, from_hunks)


def _users_hunks(parts: list[str | Hunk], settled: SharedFile, side: int) -> set[int]:
    """The hunks that have, on one side, text outside all blocks. `settled` is the file with that side taken."""
    in_blocks = {block.line + n for block in settled.blocks for n in range(block.text.count("\n"))}
    found, number = set(), 1
    for index, part in enumerate(parts):
        lines = [part] if isinstance(part, str) else part[side]
        if isinstance(part, Hunk) and any(line.strip() and n not in in_blocks for n, line in enumerate(lines, number)):
            found.add(index)
        number += len(lines)
    return found
