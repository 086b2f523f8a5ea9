"""Changing a tool's JSON settings, with comments or without, while every other byte stays."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from skills_manager.base.language import later, tr
from skills_manager.base.problem import Problem, unsafe_layout
from skills_manager.base.text import line_ending

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.S)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None
    start: int
    value_start: int
    end: int
    value: Any


def _strict(text: str) -> str:
    """Plain JSON of the same length, so that a position in one is that in the other."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
    return text


def load(text: str, path: str) -> dict[str, Any]:
    strict = _strict(text)
    try:
        values = json.loads(strict) if strict.strip() else {}
    except (ValueError, RecursionError) as error:
        message = tr("This is not valid JSON: {cause}.", cause=tr(getattr(error, "msg", later("it nests too deeply"))))
        raise Problem(message, path=path, line=getattr(error, "lineno", 0), fix=tr("Mend it first.")) from None
    if not isinstance(values, dict):
        raise Problem(tr("This should hold a JSON object."), path=path, line=1, fix=tr("Mend it first."))
    return values


def edit(text: str, values: dict[str, Any], path: str) -> str:
    if not _strict(text).strip():
        return text + (json.dumps(values, indent=2, ensure_ascii=False) + "\n").replace("\n", line_ending(text))
    while load(text, path) != values:
        strict = _strict(text)
        changed = _Editor(text, strict).first_change(strict.index("{"), values)
        if changed == text:
            raise unsafe_layout(path)
        text = changed
    return text


class _Editor:
    def __init__(self, text: str, strict: str) -> None:
        self.text, self.strict, self.eol = text, strict, line_ending(text)
        indent = re.search(r'^([ \t]+)"', strict, re.M)
        self.unit = indent[1] if indent else "  "

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self.strict, position)
        return gap.end() if gap else position

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """Those of the object or array at `opening`, and where it closes."""
        members, position = [], self._skip(opening + 1)
        while self.strict[position] not in "]}":
            key, start = None, position
            if self.strict[opening] == "{":
                key, position = _DECODER.raw_decode(self.strict, position)
                position = self._skip(position)
            value, end = _DECODER.raw_decode(self.strict, position)
            members.append(_Member(key, start, position, end, value))
            position = self._skip(end)
        return members, position

    def first_change(self, opening: int, new: Any) -> str:
        members, closing = self._members(opening)
        if isinstance(new, dict):
            have = {member.key: member for member in members}
            for key, member in have.items():
                if key not in new:
                    return self._remove(members, members.index(member), opening, closing)
                if member.value != new[key]:
                    return self._replace(member, new[key])
            key = next(key for key in new if key not in have)
            return self._add(members, opening, closing, json.dumps(key, ensure_ascii=False) + ": ", new[key])
        for index, member in enumerate(members):
            if index >= len(new) or member.value != new[index]:
                shorter = len(new) < len(members)
                return self._remove(members, index, opening, closing) if shorter else self._replace(member, new[index])
        return self._add(members, opening, closing, "", new[len(members)])

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _dumped(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self.unit, ensure_ascii=False).replace("\n", self.eol + indent)

    def _replace(self, member: _Member, new: Any) -> str:
        if isinstance(new, dict | list) and type(new) is type(member.value):
            return self.first_change(member.value_start, new)
        dumped = self._dumped(new, self._indent_at(member.start))
        return self.text[: member.value_start] + dumped + self.text[member.end :]

    def _add(self, members: list[_Member], opening: int, closing: int, key: str, value: Any) -> str:
        text, outer = self.text, self._indent_at(opening)
        if not members:
            inner = f"{self.eol}{outer}{self.unit}{key}{self._dumped(value, outer + self.unit)}{self.eol}{outer}"
            return text[:closing].rstrip() + inner + text[closing:]
        last = members[-1]
        if "\n" not in text[opening : members[0].start]:
            return f"{text[: last.end]}, {key}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
        indent = self._indent_at(last.start)
        return f"{text[: last.end]},{self.eol}{indent}{key}{self._dumped(value, indent)}{text[last.end :]}"

    def _remove(self, members: list[_Member], index: int, opening: int, closing: int) -> str:
        """With one of its commas. Comments around it stay."""
        text, member = self.text, members[index]
        start, end = member.start, member.end
        if index:
            gap = members[index - 1].end
            comma = self.strict.index(",", gap)
            between = text[comma + 1 : start]
            return text[:comma] + (between if between.strip() else "") + text[end:]
        stop = members[1].start if members[1:] else closing
        before, rest = text[opening + 1 : start], text[end:stop]
        comma = _COMMENT.sub(lambda found: " " * len(found[0]), rest).find(",")
        if comma >= 0:
            rest = rest[:comma] + rest[comma + 1 :]
        if (before + rest).strip():
            return text[:start] + rest + text[stop:]
        return text[: start if members[1:] else opening + 1] + text[stop:]
