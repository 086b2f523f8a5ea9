"""Finds where one variant of a rule matches one file."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from skills_manager.security.rules import Variant, compiled
from skills_manager.security.source import Source, View

_EXCUSE_REACH = 100


class Hit(NamedTuple):
    """One match. Lines count from 0."""

    line: int
    column: int
    spans: tuple[tuple[int, int], ...]
    """The first and last line of the match, and of each stretch up to what had to be `near` it."""


def _matching_lines(pattern: str, view: View) -> list[int]:
    return sorted({view.line(found.start()) for found in compiled(pattern).finditer(view.text)})


def hits(variant: Variant, source: Source) -> Iterator[Hit]:
    if variant.holds and not any(piece in source.folded for piece in variant.holds):
        return
    if variant.invisible and not source.has_invisible:
        return
    view = source.view(variant.view)
    near_lines: list[list[int]] | None = None
    for found in compiled(variant.match).finditer(view.text):
        if variant.unless and compiled(variant.unless).search(found[0]):
            continue
        start, line = found.start(), view.line(found.start())
        if variant.excuse and source.file_type == "prose":
            before = view.text[max(view.starts[line], start - _EXCUSE_REACH) : start]
            if compiled(variant.excuse).search(before):
                continue
        if near_lines is None:
            # Found once for the file: a search around every match would be quadratic.
            near_lines = [_matching_lines(pattern, view) for pattern in variant.near]
        spans = [(line, view.line(found.end() - 1))]
        for lines in near_lines:
            low, high = bisect_left(lines, line - variant.lines), bisect_left(lines, line + variant.lines + 1)
            if low == high:
                break
            spans.append((min(line, lines[low]), max(line, lines[high - 1])))
        else:
            yield Hit(line, start - view.starts[line], tuple(spans))
