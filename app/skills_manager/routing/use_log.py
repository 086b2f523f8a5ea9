"""Logs which packs the hook and MCP handed out whole, and what each conversation has been given.

No prompt text is kept, and a conversation's id is stored only as a digest.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping

from skills_manager.base import database
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest

FORMAT = 1
# A pointer is no use, so `given` is a table apart. Earlier releases ignore it, which is why the format is still 1.
_GIVEN = "CREATE TABLE IF NOT EXISTS given (conversation, pack, triggered, time, PRIMARY KEY (conversation, pack));"
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS uses (pack TEXT, time INTEGER, channel TEXT, conversation TEXT);
{_GIVEN}
"""
_KEPT_FOR = 30 * 24 * 3600


class Uses:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def given(self, conversation: str, seconds: int) -> dict[str, bool]:
        """The packs that this conversation got in the last `seconds`, each with whether it came by its trigger."""
        query = "SELECT pack, triggered FROM given WHERE conversation = ? AND time > ?"
        return dict(self.db.execute(query, (_key(conversation), time.time() - seconds)))

    def give(self, conversation: str, packs: Mapping[str, bool]) -> None:
        if not (conversation and packs):
            return
        now = int(time.time())
        rows = [(_key(conversation), pack, triggered, now) for pack, triggered in packs.items()]
        with contextlib.suppress(sqlite3.Error), self.db:
            self.db.execute("DELETE FROM given WHERE time < ?", (now - _KEPT_FOR,))
            self.db.executemany("REPLACE INTO given VALUES (?, ?, ?, ?)", rows)

    def forget(self, conversation: str) -> None:
        with self.db:
            self.db.execute("DELETE FROM given WHERE conversation = ?", (_key(conversation),))

    def has_given(self) -> bool:
        """Whether the hook has been at work lately."""
        return bool(self.db.execute("SELECT 1 FROM given").fetchone())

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
        db.execute(_GIVEN)
    except (sqlite3.Error, OSError, Problem):
        db = database.connect(":memory:", _SCHEMA, FORMAT, check=False)
    with contextlib.closing(db):
        yield Uses(db)
