"""Recognises a skill's use in the logs of Claude Code and Codex. Only names, ids and times leave this module."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from skills_manager.health.tool_settings import CLAUDE, CODEX, mapping, sequence

Record = dict[str, Any]
_NAME = r"[\w.:@+-]{1,128}"
_TYPED = rf"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?({_NAME})</command-name>"
_EXPLICIT = r"\s*<skill>\s*<name>([^<\n]{1,128})</name>"
_SHELLS = ("shell", "shell_command", "exec", "exec_command", "container.exec")
_READER = r"(?<![\w./-])(?:cat|sed(?! +-i)|head|tail|less|more|bat|nl|awk|type|Get-Content)\s([^;&|>\n]*)"
_SKILL_FILE = rf"[/\\]({_NAME})[/\\]+SKILL\.md"
_LATEST = 4_102_444_800


class Call(NamedTuple):
    """One use of a skill."""

    name: str
    mark: object
    """A value that tells it from other calls, and stays the same in a copy of the log."""
    is_read: bool = False
    """True if the model only read the SKILL.md, which it may do in several parts."""


class Dialect(NamedTuple):
    """Where one tool keeps its logs, and how to find the calls in a record."""

    folders: tuple[str, ...]
    needles: tuple[bytes, bytes]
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


def _claude_calls(record: Record) -> Iterator[Call]:
    content = mapping(record.get("message")).get("content")
    if record.get("type") == "assistant":
        for part in map(mapping, sequence(content)):
            name = mapping(part.get("input")).get("skill")
            is_call = part.get("type") == "tool_use" and part.get("name") == "Skill"
            if is_call and isinstance(name, str) and (named := re.fullmatch(f"/?({_NAME})", name.strip())):
                yield Call(named[1], part.get("id") or record.get("uuid") or record.get("timestamp"))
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
        for operands in re.findall(_READER, command.replace('","', " ").replace("', '", " ")):
            for name in re.findall(_SKILL_FILE, operands) if "skills" in operands else ():
                yield Call(name, payload.get("call_id") or record.get("timestamp"), is_read=True)


DIALECTS = {
    CLAUDE: Dialect(("projects",), (b'"Skill"', b"command-name"), _claude_calls),
    CODEX: Dialect(("sessions", "archived_sessions"), (b"<skill>", b"SKILL.md"), _codex_calls),
}
