"""Logs which packs the hook and MCP handed out, and when.

No prompt text is kept, and a conversation's id is stored only as a digest.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator

from skills_manager.base import database
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest

FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS uses (pack TEXT, time INTEGER, channel TEXT, conversation TEXT);
CREATE INDEX IF NOT EXISTS by_conversation ON uses (conversation);
"""


class Uses:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def given(self, conversation: str) -> set[str]:
        """The packs that this conversation has already been given."""
        rows = self.db.execute("SELECT pack FROM uses WHERE conversation = ?", (_key(conversation),))
        return {pack for (pack,) in rows} if conversation else set()

    def add(self, packs: Iterable[str], channel: str, conversation: str = "") -> None:
        rows = [(pack, int(time.time()), channel, _key(conversation)) for pack in packs]
        with contextlib.suppress(sqlite3.Error), self.db:  # a full disk is no reason to withhold a skill
            self.db.executemany("INSERT INTO uses VALUES (?, ?, ?, ?)", rows)


def _key(conversation: str) -> str:
    return digest(conversation.encode(errors="replace"))[:16] if conversation else ""


@contextlib.contextmanager
def opened(paths: Paths) -> Iterator[Uses]:
    """Opens the log. It needs no lock, so a running sync delays no prompt. Without a state folder, nothing is saved."""
    path = f"{paths.state}/uses.db" if os.path.isdir(paths.state) else ":memory:"
    try:
        db = database.connect_despite_damage(path, _SCHEMA, FORMAT)
    except (sqlite3.Error, OSError, Problem):
        db = database.connect(":memory:", _SCHEMA, FORMAT, check=False)
    with contextlib.closing(db):
        yield Uses(db)
