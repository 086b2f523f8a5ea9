"""Reads the lines of a log that may still be being written, in bounded memory."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import BinaryIO

from skills_manager.adapters.logs import Record
from skills_manager.adapters.loose_values import mapping

LONGEST = 1 << 20
_KEPT = 1 << 16
_LATEST = 4_102_444_800


def lines(file: BinaryIO) -> Iterator[bytes]:
    """Yields lines from the file's current position.

    If the last one lacks its newline, the file is left at that line's start, so that the next reading gets it whole.
    """
    position = file.tell()
    while line := file.readline(LONGEST):
        if len(line) == LONGEST and not line.endswith(b"\n"):
            line = _shortened(line, file)
            end = file.tell()
        else:
            end = position + len(line)
        yield line
        if not line.endswith(b"\n"):
            file.seek(position)
            return
        position = end


def _shortened(start: bytes, file: BinaryIO) -> bytes:
    """Reads the rest of a very long line, and returns only its two ends.

    What makes a line this long is one string, such as a picture, so the ends still join into valid JSON.
    """
    end = start[-_KEPT:]
    while not end.endswith(b"\n") and (more := file.readline(LONGEST)):
        end = (end + more[-_KEPT:])[-_KEPT:]
    head = start[:_KEPT]
    if split_escape := re.search(rb"\\[^\\]{0,4}\Z", head[-5:]):
        head = head[: -len(split_escape[0])].rstrip(b"\\")
    return head + end.lstrip(b'\\"')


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
