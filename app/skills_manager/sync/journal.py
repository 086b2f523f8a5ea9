"""The journal: each step of the run under way, written down before it is taken."""

from __future__ import annotations

import contextlib
import os

import msgspec
from msgspec import Struct

from skills_manager.base import atomic
from skills_manager.sync.records import Run, Step


class Line(Struct):
    run: Run
    """Only its number, time and action."""
    pending: list[Step]
    staging: str = ""
    empty_before: list[str] = []
    """Folders that these steps write into, and that a roll-back must leave."""


def append(path: str, run: Run, pending: list[Step], staging: str = "", empty_before: list[str] | None = None) -> None:
    line = Line(Run(run.id, run.time, run.who, run.action), pending, staging, empty_before or [])
    # The break comes first, so that a line torn by a full disk can't spoil the next.
    atomic.append(path, b"\n" + msgspec.json.encode(line))


def read(path: str) -> list[Line]:
    lines = []
    if os.path.exists(path):
        with open(path, "rb") as file:
            for line in file:
                # A torn line announced steps that never began.
                with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
                    lines.append(msgspec.json.decode(line, type=Line))
    return lines
