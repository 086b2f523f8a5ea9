"""What the tools' modules share to recognise a skill's use in a log. Only names and ids leave it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from skills_manager.adapters.loose_values import mapping, sequence

Record = dict[str, Any]
NAME = r"[\w.:@+-]{1,128}"
FILE_NEEDLES = (b"SKILL.md", b"instructions.md")
_READER = r"(?<![\w./-])(?:cat|sed(?! +-i)|head|tail|less|more|bat|nl|awk|type|Get-Content)\s([^;&|>\n]*)"
_SKILL_FILE = rf"[/\\]({NAME})[/\\]+(?:SKILL|instructions)\.md(?![\w.])"


class Call(NamedTuple):
    """One use of a skill."""

    name: str
    mark: object
    """A value that tells it from other calls, and stays the same in a copy of the log."""
    is_read: bool = False
    """True if the model only read the skill's file, which it may do in several parts."""


class Dialect(NamedTuple):
    """Where one tool keeps its logs, and how to find the calls in a record."""

    folders: tuple[str, ...]
    needles: tuple[bytes, ...]
    """A line is parsed only if it contains one of these, which saves most of the time."""
    calls: Callable[[Record], Iterator[Call]]


def texts_in(content: object) -> Iterator[str]:
    for part in sequence(content):
        if isinstance(text := part if isinstance(part, str) else mapping(part).get("text"), str):
            yield text


def by_name(name: object, mark: object) -> Iterator[Call]:
    if isinstance(name, str) and (named := re.fullmatch(f"/?({NAME})", name.strip())):
        yield Call(named[1], mark)


def by_reading(path: object, mark: object) -> Iterator[Call]:
    """A pack's file is in a folder of its name, be it in the library, delivered, or copied for a pointer."""
    if isinstance(path, str) and "skills" in path:
        yield from (Call(name, mark, is_read=True) for name in re.findall(_SKILL_FILE, path))


def by_shell(command: object, mark: object) -> Iterator[Call]:
    for operands in re.findall(_READER, str(command)):
        yield from by_reading(operands, mark)
