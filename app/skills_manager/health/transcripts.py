"""Reads one line of a tool's log."""

from __future__ import annotations

import json
from datetime import UTC, datetime

from skills_manager.adapters import by_tool
from skills_manager.adapters.logs import Dialect, Record
from skills_manager.adapters.loose_values import mapping

DIALECTS: dict[str, Dialect] = by_tool.all_own("LOGS")
_LATEST = 4_102_444_800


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
