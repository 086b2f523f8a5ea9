"""A three-way merge of lines."""

from difflib import SequenceMatcher

from skills_manager.base.text import lines_of

_Hunk = tuple[int, int, tuple[str, ...]]


def _hunks(base: list[str], other: list[str]) -> set[_Hunk]:
    opcodes = SequenceMatcher(None, base, other, autojunk=len(base) > 2000).get_opcodes()
    return {(first, stop, tuple(other[start:end])) for tag, first, stop, start, end in opcodes if tag != "equal"}


def merge(base: str, one: str, other: str) -> str | None:
    """Applies both sides' changes to `base`. Returns None if they change the same lines or add at the same place."""
    if base == one or one == other:
        return other
    if base == other:
        return one
    lines = lines_of(base)
    merged: list[str] = []
    position, last_start = 0, -1
    for first, stop, new in sorted(_hunks(lines, lines_of(one)) | _hunks(lines, lines_of(other))):
        if first < position or first == last_start:
            return None
        merged += [*lines[position:first], *new]
        position, last_start = stop, first
    merged += lines[position:]
    return "".join(line if line.endswith("\n") else line + "\n" for line in merged[:-1]) + "".join(merged[-1:])
