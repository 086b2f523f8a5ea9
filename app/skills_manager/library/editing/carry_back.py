"""Applies an edit that the user made in a generated file to the pack text that the file was made from."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from skills_manager.adapters import sections
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import lines_of


class PackText(NamedTuple):
    """One of a pack's texts (`source`), and how it appears in the generated file (`shown`).

    They match line for line, except that the headings were moved down by `shift` levels.
    """

    source: str
    shown: str
    shift: int = 0


def carry_back(generated: str, edited: str, origins: dict[str, PackText], default: str) -> dict[str, str]:
    """Returns each origin's source with the edit applied. New lines outside all of them go to the text `default`."""
    before, after = _lines(generated), _lines(edited)
    sources = {name: _lines(origin.source) for name, origin in origins.items()}
    line_sources: dict[int, tuple[str, int]] = {}
    result: dict[str, list[str]] = {default: []}
    position = 0
    for name, origin in origins.items():
        shown = _lines(origin.shown)
        start = next((i for i in range(position, len(before) + 1) if _same(before[i : i + len(shown)], shown)), None)
        if start is None:
            message = tr("This tool's format reshapes the pack's text, so the edit can't be traced back.")
            raise Problem(message, fix=tr("Make the change in the pack."))
        skipped = _blank_lines(sources[name]) - _blank_lines(shown)
        line_sources |= {start + offset: (name, skipped + offset) for offset in range(len(shown))}
        result[name], position = sources[name][:skipped], start + len(shown)
    headings = _heading_lines(edited)
    for tag, first, stop, start, end in SequenceMatcher(None, before, after, autojunk=len(before) > 2000).get_opcodes():
        if tag == "equal":
            for name, number in (line_sources[i] for i in range(first, stop) if i in line_sources):
                result[name] += sources[name][number : number + 1]
        elif any(line.strip() for line in after[start:end]) or first in line_sources or first - 1 in line_sources:
            line = next(
                (before[i].strip() for i in range(first, stop) if i not in line_sources and before[i].strip()), ""
            )
            # A generated heading may go along with the text under it.
            if line and (start < end or not any(i in line_sources and before[i].strip() for i in range(first, stop))):
                message = tr("The edit changes a line that is generated, not pack text: `{line}`.", line=line)
                raise Problem(message, fix=tr("Undo that part of the edit, or make the change in the pack."))
            name = _owner(line_sources, before, first, stop) or default
            shift = origins[name].shift if name in origins else 0
            result[name] += [_unshift(after[i], shift) if i in headings else after[i] for i in range(start, end)]
    return {
        name: _ended_like(origins[name].source if name in origins else "\n", "".join(lines))
        for name, lines in result.items()
    }


def _lines(text: str) -> list[str]:
    return lines_of(text if text.endswith("\n") or not text else text + "\n")


def _same(found: list[str], shown: list[str]) -> bool:
    """Whether the lines are equal, allowing for the space that rendering puts before a look-alike of our markers."""
    return len(found) == len(shown) and all(a in (b, " " + b) for a, b in zip(found, shown, strict=True))


def _blank_lines(lines: list[str]) -> int:
    """The number of blank lines at the start."""
    return next((number for number, line in enumerate(lines) if line.strip()), 0)


def _ended_like(source: str, text: str) -> str:
    return text if source.endswith("\n") or not source else text.removesuffix("\n")


def _owner(line_sources: dict[int, tuple[str, int]], before: list[str], first: int, stop: int) -> str | None:
    """The name of the text that the changed lines are in, else of the one just above, else of the next one below."""
    above = first - 1
    while above >= 0 and above not in line_sources and not before[above].strip():
        above -= 1
    return next(
        (line_sources[i][0] for i in (*range(first, stop), above, *range(stop, len(before))) if i in line_sources), None
    )


def _heading_lines(text: str) -> set[int]:
    tokens = sections.parser().parse(text)
    return {token.map[0] for token in tokens if token.type == "heading_open" and not token.level and token.map}


def _unshift(line: str, shift: int) -> str:
    return re.sub(r"^#+", lambda marks: "#" * max(1, min(6, len(marks[0]) - shift)), line)
