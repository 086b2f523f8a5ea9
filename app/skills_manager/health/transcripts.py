"""Recognises a skill's use in the tools' logs. Only names, ids and times leave this module."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from skills_manager.health.tool_settings import CLAUDE, CODEX, mapping, sequence

GEMINI = "gemini-cli"
Record = dict[str, Any]
_NAME = r"[\w.:@+-]{1,128}"
_TYPED = rf"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?({_NAME})</command-name>"
_EXPLICIT = r"\s*<skill>\s*<name>([^<\n]{1,128})</name>"
_SHELLS = ("shell", "shell_command", "exec", "exec_command", "container.exec")
_READER = r"(?<![\w./-])(?:cat|sed(?! +-i)|head|tail|less|more|bat|nl|awk|type|Get-Content)\s([^;&|>\n]*)"
_SKILL_FILE = rf"[/\\]({_NAME})[/\\]+(?:SKILL|instructions)\.md(?![\w.])"
_FILE_NEEDLES = (b"SKILL.md", b"instructions.md")
_LATEST = 4_102_444_800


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


def parse(line: bytes) -> Record:
    try:
        return mapping(json.loads(line.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return {}


def time_of(record: Record) -> int:
    """A record's time in seconds since 1970, or 0 if it has none."""
    try:
        moment = datetime.fromisoformat(record["timestamp"])
        seconds = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (KeyError, TypeError, ValueError, OverflowError):
        return 0
    return seconds if 0 < seconds < _LATEST else 0


def _texts(content: object) -> Iterator[str]:
    for part in sequence(content):
        if isinstance(text := part if isinstance(part, str) else mapping(part).get("text"), str):
            yield text


def _named(name: object, mark: object) -> Iterator[Call]:
    if isinstance(name, str) and (named := re.fullmatch(f"/?({_NAME})", name.strip())):
        yield Call(named[1], mark)


def _reads(path: object, mark: object) -> Iterator[Call]:
    """A pack's file is in a folder of its name, be it in the library, delivered, or copied for a pointer."""
    if isinstance(path, str) and "skills" in path:
        yield from (Call(name, mark, is_read=True) for name in re.findall(_SKILL_FILE, path))


def _shell_reads(command: object, mark: object) -> Iterator[Call]:
    for operands in re.findall(_READER, str(command)):
        yield from _reads(operands, mark)


def _claude_calls(record: Record) -> Iterator[Call]:
    content = mapping(record.get("message")).get("content")
    if record.get("type") == "assistant":
        for part in (part for part in map(mapping, sequence(content)) if part.get("type") == "tool_use"):
            given, mark = mapping(part.get("input")), part.get("id") or record.get("uuid") or record.get("timestamp")
            if part.get("name") == "Skill":
                yield from _named(given.get("skill"), mark)
            elif part.get("name") == "Read":
                yield from _reads(given.get("file_path"), mark)
            elif part.get("name") in ("Bash", "PowerShell"):
                yield from _shell_reads(given.get("command"), mark)
    elif record.get("type") == "user" and not record.get("isMeta"):
        for text in _texts(content):
            if typed := re.match(_TYPED, text):
                yield Call(typed[1], record.get("uuid") or record.get("timestamp"))


def _codex_calls(record: Record) -> Iterator[Call]:
    payload = mapping(record.get("payload")) if record.get("type") == "response_item" else {}
    for text in _texts(payload.get("content")) if payload.get("role") != "assistant" else ():
        if named := re.match(_EXPLICIT, text):
            yield Call(named[1], record.get("timestamp"))
    if payload.get("type") == "local_shell_call" or payload.get("name") in _SHELLS:
        command = str(payload.get("arguments") or payload.get("input") or payload.get("action")).replace('", "', " ")
        command = command.replace('","', " ").replace("', '", " ")
        yield from _shell_reads(command, payload.get("call_id") or record.get("timestamp"))


def _gemini_calls(record: Record) -> Iterator[Call]:
    for call in map(mapping, sequence(record.get("toolCalls"))):
        given, mark = mapping(call.get("args")), call.get("id") or record.get("id")
        if call.get("name") == "activate_skill":
            yield from _named(given.get("name"), mark)
        elif call.get("name") == "read_file":
            yield from _reads(given.get("file_path"), mark)
        elif call.get("name") == "run_shell_command":
            yield from _shell_reads(given.get("command"), mark)


DIALECTS = {
    CLAUDE: Dialect(("projects",), (b'"Skill"', b"command-name", *_FILE_NEEDLES), _claude_calls),
    CODEX: Dialect(("sessions", "archived_sessions"), (b"<skill>", *_FILE_NEEDLES), _codex_calls),
    GEMINI: Dialect(("tmp",), (b"activate_skill", *_FILE_NEEDLES), _gemini_calls),
}
