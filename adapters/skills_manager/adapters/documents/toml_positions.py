"""Where the headers, pairs and comments of valid TOML lie in its text. Neither tomllib nor tomlkit tells."""

import re
import tomllib
from typing import NamedTuple

from skills_manager.adapters.documents.brackets import Brackets, Member
from skills_manager.adapters.documents.settings_values import Route

_COMMENT = r"#[^\r\n]*"
_ONE_LINE_STRING = r""""(?:[^"\\]|\\.)*+"|'[^']*'"""
_STRING = rf'''"""(?:[^\\]|\\[\s\S])*?"{{3,5}}|\'\'\'[\s\S]*?'{{3,5}}|{_ONE_LINE_STRING}'''
_KEY_PART = rf"[ \t]*(?:[\w-]+|{_ONE_LINE_STRING})[ \t]*"
_KEY = rf"(?P<key>{_KEY_PART}(?:\.{_KEY_PART})*)"

_HEADER = re.compile(rf"\[(?P<list>\[)?{_KEY}\]\]?")
_KEY_AND_EQUALS = re.compile(rf"{_KEY}=[ \t]*")
_SCALAR = re.compile(rf"{_STRING}|[^\s,#\]}}]+(?: \d[^\s,#\]}}]*)?")  # A space may part a date from its time.
_GAP = re.compile(rf"(?:[\s,]+|{_COMMENT})*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_COMMENTS = re.compile(rf"{_STRING}|(?P<comment>{_COMMENT})")


class Statement(NamedTuple):
    """A `[header]` or a `key = value` pair, with the whole of its lines but the last line break."""

    route: Route
    table: Route
    """The header that it stands under. For a header, its own route."""
    start: int
    end: int
    pair: Member | None
    """None for a header."""


def statements(text: str) -> list[Statement]:
    found = []
    table: Route = ()
    list_lengths: dict[Route, int] = {}
    position = _match(_GAP, text, 0).end()
    while position < len(text):
        if header := _HEADER.match(text, position):
            table = _header_route(header, list_lengths)
            route, pair, end = table, None, header.end()
        else:
            pair = _pair(text, position)
            route, end = table + pair.steps, pair.end
        line_end = _match(_REST_OF_LINE, text, end).end()
        found.append(Statement(route, table, text.rfind("\n", 0, position) + 1, line_end, pair))
        position = _match(_GAP, text, line_end).end()
    return found


def brackets(text: str, opening: int) -> Brackets:
    """The inline table or array that opens at a position."""
    members: list[Member] = []
    position = _match(_GAP, text, opening + 1).end()
    while text[position] not in "]}":
        if text[opening] == "{":
            members.append(_pair(text, position))
        else:
            members.append(Member((len(members),), position, position, _value_end(text, position)))
        position = _match(_GAP, text, members[-1].end).end()
    return Brackets(text, opening, position, members, _COMMENT)


def comments(text: str, start: int, end: int) -> list[re.Match[str]]:
    return [match for match in _COMMENTS.finditer(text, start, end) if match["comment"]]


def _header_route(header: re.Match[str], list_lengths: dict[Route, int]) -> Route:
    """`[[name]]` starts a new item of a list, and later headers that pass through `name` mean its latest item."""
    keys = _keys(header["key"])
    route: Route = ()
    for depth, key in enumerate(keys, 1):
        route += (key,)
        if header["list"] and depth == len(keys):
            list_lengths[route] = list_lengths.get(route, 0) + 1
        if route in list_lengths:
            route += (list_lengths[route] - 1,)
    return route


def _pair(text: str, start: int) -> Member:
    key = _match(_KEY_AND_EQUALS, text, start)
    return Member(_keys(key["key"]), start, key.end(), _value_end(text, key.end()))


def _value_end(text: str, start: int) -> int:
    return brackets(text, start).closing + 1 if text[start] in "[{" else _match(_SCALAR, text, start).end()


def _keys(dotted: str) -> Route:
    """The parts of a dotted key, without their quotes and escapes."""
    keys = []
    level = tomllib.loads(f"{dotted} = {{}}")
    while level:
        ((key, level),) = level.items()
        keys.append(key)
    return tuple(keys)


def _match(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str]:
    match = pattern.match(text, position)
    if match is None:
        raise ValueError(f"Unexpected TOML at character {position}.")
    return match
