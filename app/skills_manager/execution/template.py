"""Splits a skill's text into prose and commands.

This happens before arguments are filled in, so an argument can't add a command.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from skills_manager.base.text import lines_of

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})([^`\n]*)\n?")
_RUNS = re.compile(r"!(bash|sh|zsh|powershell|pwsh)?")
_INLINE = re.compile(r"(?<!\S)!`([^`\n]+)`")


class Command(NamedTuple):
    script: str
    written: str
    """The command as it is written in the text, with its backticks."""
    shell: str = ""
    """The shell that its fence names, if any."""


def split(text: str) -> list[str | Command]:
    parts: list[str | Command] = []
    lines, prose = lines_of(text), ""
    position = 0
    while position < len(lines):
        end = position + 1
        if fence := _FENCE.fullmatch(lines[position]):
            # A plain fence is passed over whole, so that a `!` fence shown inside it stays an example.
            closing = next((n for n in range(end, len(lines)) if _closes(lines[n], fence[1])), None)
            end = len(lines) if closing is None else closing + 1
            if closing and fence[1][0] == "`" and (runs := _RUNS.fullmatch(fence[2].strip())):
                written = "".join(lines[position:end]).removesuffix("\n")
                script = _unindented(lines[position + 1 : closing], fence.start(1))
                parts += [*_inline(prose), Command(script, written, runs[1] or "")]
                prose, position = "\n", end
                continue
        prose += "".join(lines[position:end])
        position = end
    return [*parts, *_inline(prose)]


def commands(text: str) -> list[str]:
    return [part.script for part in split(text) if isinstance(part, Command)]


def _closes(line: str, fence: str) -> bool:
    return line.strip().startswith(fence) and not line.strip().strip(fence[0])


def _unindented(lines: list[str], indent: int) -> str:
    return "".join(line[:indent].lstrip(" \t") + line[indent:] for line in lines).strip("\n")


def _inline(prose: str) -> Iterator[str | Command]:
    for number, piece in enumerate(_INLINE.split(prose)):
        yield Command(piece, f"!`{piece}`") if number % 2 else piece
