"""Adding and removing one member between brackets: in a JSON object or array, or a TOML inline table or array.

Removing is the exact opposite of adding, and has only the text to go by. So two different layouts never become the same
text by adding: the white space of an empty `{ }` or `[\\n]` stays in front of the first member.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from skills_manager.adapters.documents.settings_values import Route
from skills_manager.base.text import line_ending

_SPACES = re.compile(r"[ \t]*")
_REST_OF_BLANK_LINE = re.compile(r"[ \t]*(?=\r?\n)")
_BREAK_AND_INDENT_AT_END = re.compile(r"\r?\n[ \t]*\Z")

Render = Callable[[str | None], str]
"""Writes a new member: for a line of its own with the given indentation, or for the middle of a line if given None."""


class Member(NamedTuple):
    steps: Route
    """Its key or position. A dotted TOML key has several steps."""
    start: int
    value_start: int
    end: int


def indent_at(text: str, position: int) -> str:
    line_start = text.rfind("\n", 0, position) + 1
    return text[line_start : _after_spaces(text, line_start)]


def break_before(text: str, position: int) -> int:
    """Where the line break that ends at `position` starts; or `position`, if none ends there."""
    if text.endswith("\r\n", 0, position):
        return position - 2
    return position - 1 if text.endswith("\n", 0, position) else position


def break_after(text: str, position: int) -> int:
    """Where the line break that starts at `position` ends; or `position`, if none starts there."""
    if text.startswith("\r\n", position):
        return position + 2
    return position + 1 if text.startswith("\n", position) else position


def _after_spaces(text: str, position: int) -> int:
    spaces = _SPACES.match(text, position)
    return spaces.end() if spaces else position


def _before_spaces(text: str, position: int) -> int:
    while position and text[position - 1] in " \t":
        position -= 1
    return position


@dataclass(frozen=True)
class Brackets:
    """One pair of brackets in `text`. Its methods return the whole text, changed."""

    text: str
    opening: int
    closing: int
    members: list[Member]
    comment: str
    """A regular expression for a comment of this format."""

    def with_member(self, index: int, render: Render, unit: str, *, stay_on_line: bool) -> str:
        """`unit` is one level of indentation. With `stay_on_line`, empty brackets on one line are not opened up."""
        if not self.members:
            return self._with_first_member(render, unit, stay_on_line)
        text = self.text
        previous_end = self.members[index - 1].end if index else self.opening + 1
        next_start = self._start_of(index)
        comma = self._find(",", previous_end, next_start)
        # The last member has a comma after it only in a file that uses trailing commas.
        comma_before, comma_after = (",", "") if index and comma is None else ("", ",")
        line_end = self._find(r"\r?\n", previous_end if comma is None else comma, next_start)
        if line_end is not None:
            indent = self._member_indent(unit)
            new_line = line_ending(text) + indent + render(indent) + comma_after
            return text[:previous_end] + comma_before + text[previous_end:line_end] + new_line + text[line_end:]
        if not index:
            return f"{text[:next_start]}{render(None)}, {text[next_start:]}"
        position = _before_spaces(text, next_start)
        return f"{text[:position]}{comma_before} {render(None)}{comma_after}{text[position:]}"

    def _with_first_member(self, render: Render, unit: str, stay_on_line: bool) -> str:
        text, eol = self.text, line_ending(self.text)
        inside = text[self.opening + 1 : self.closing]
        outer = indent_at(text, self.opening)
        inner = outer + unit
        if not inside.strip() and ("\n" in inside or not stay_on_line):
            return text[: self.closing] + eol + inner + render(inner) + eol + outer + text[self.closing :]
        after_comments = self.opening + 1 + len(inside.rstrip())
        line_end = self._find(r"\r?\n", after_comments, self.closing)
        if line_end is not None:
            return text[:line_end] + eol + inner + render(inner) + text[line_end:]
        return text[:after_comments] + (" " if inside else "") + render(None) + text[after_comments:]

    def without_member(self, index: int, comments: list[str]) -> str:
        """Takes the member and one comma away. The `comments` are left in its place."""
        text, member = self.text, self.members[index]
        start, end = member.start, member.end
        comma = self._find(",", end, self._start_of(index + 1))
        if comma is None and index:
            comma = self._find(",", self.members[index - 1].end, start)
        if comma is not None:
            text = text[:comma] + text[comma + 1 :]
            if comma < start:
                start, end = start - 1, end - 1
        if comments:
            return _with_comments_instead(text, start, end, comments)

        before, after = _before_spaces(text, start), _after_spaces(text, end)
        starts_line = text[before - 1] == "\n"
        if starts_line and _REST_OF_BLANK_LINE.match(text, end):
            head, tail = text[: break_before(text, before)], text[after:]
            if self._holds_nothing_but(member):
                # The closing bracket goes back up, as well.
                gap = self.text[member.end : self.closing].replace(",", "").lstrip(" \t")
                tail = _BREAK_AND_INDENT_AT_END.sub("", gap) + self.text[self.closing :]
            return head + tail
        if starts_line or start == self.opening + 1:
            return text[:start] + text[after:]
        return text[:before] + text[end:]

    def _holds_nothing_but(self, member: Member) -> bool:
        around = self.text[self.opening + 1 : member.start] + self.text[member.end : self.closing]
        return not around.strip(", \t\r\n")

    def _start_of(self, index: int) -> int:
        return self.members[index].start if index < len(self.members) else self.closing

    def _find(self, pattern: str, start: int, end: int) -> int | None:
        """The first match outside comments, in a gap between members."""
        matches = re.compile(f"{self.comment}|(?P<wanted>{pattern})").finditer(self.text, start, end)
        return next((match.start() for match in matches if match["wanted"]), None)

    def _member_indent(self, unit: str) -> str:
        for member in reversed(self.members):
            line_start = _before_spaces(self.text, member.start)
            if self.text[line_start - 1] == "\n":
                return self.text[line_start : member.start]
        return indent_at(self.text, self.opening) + unit


def _with_comments_instead(text: str, start: int, end: int, comments: list[str]) -> str:
    new_line = line_ending(text) + indent_at(text, start)
    # Whatever follows on the same line would become part of the last comment.
    ending = "" if _REST_OF_BLANK_LINE.match(text, end) else new_line
    return text[:start] + new_line.join(comments) + ending + text[end:]
