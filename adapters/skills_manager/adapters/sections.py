"""Markdown as a tree of sections, so that rule text can be re-levelled and split without touching code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from skills_manager.base.text import lines_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_STRUCTURE = re.compile(r"#|```|~~~|^ {0,3}(?:=+|-+)[ \t]*$", re.M)


@dataclass
class Section:
    """A heading and the lines up to the next one. The root has level 0 and no heading."""

    level: int = 0
    title: str = ""
    heading_lines: int = 0
    lines: list[str] = field(default_factory=list)
    children: list[Section] = field(default_factory=list)

    def walk(self) -> Iterator[Section]:
        yield self
        for child in self.children:
            yield from child.walk()

    def own_text(self, shift: int) -> str:
        """As many lines as the source has, so that an edit can be traced back to its line."""
        heading = f"{'#' * max(1, min(6, self.level + shift))} {self.title}" if self.level else ""
        return heading + "\n" * self.heading_lines + "".join(self.lines)


@cache
def parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")


def parse(text: str) -> Section:
    """A code fence left open is closed, or it would swallow whatever follows the text."""
    lines = lines_of(text if text.endswith("\n") or not text else text + "\n")
    stack, position = [Section()], 0
    tokens = parser().parse(text) if _STRUCTURE.search(text) else []
    for index, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, stop = token.map
        if token.type == "fence" and len(lines_of(token.content)) == stop - start - 1:
            lines.append(token.markup + "\n")
        elif token.type == "heading_open":
            stack[-1].lines = lines[position:start]
            section = Section(int(token.tag[1]), tokens[index + 1].content.replace("\n", " "), stop - start)
            while stack[-1].level >= section.level:
                stack.pop()
            stack[-1].children.append(section)
            stack.append(section)
            position = stop
    stack[-1].lines = lines[position:]
    return stack[0]


def shift_under(root: Section, level: int) -> int:
    """How far headings move to stand just under a title of `level`."""
    return level + 1 - min((child.level for child in root.children), default=level + 1)


def rebuild(text: str, level: int) -> list[str]:
    """The text's sections in order, with headings under a title of `level`. It may be split between any two."""
    root = parse(text)
    shift = shift_under(root, level)
    return [own for section in root.walk() if (own := section.own_text(shift))]
