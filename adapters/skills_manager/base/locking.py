"""The one kind of lock: an exclusive transaction on an empty SQLite file. It ends with its process on every system."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem


@contextlib.contextmanager
def exclusive(path: str) -> Iterator[None]:
    """Waits until no other process or thread holds the lock at `path`, and then holds it."""
    with contextlib.suppress(FileNotFoundError):
        if os.path.getsize(path):  # it never holds data, and SQLite would refuse a damaged one
            os.truncate(path, 0)
    with contextlib.ExitStack() as closing:
        try:
            lock = sqlite3.connect(path, timeout=0.5, isolation_level=None)
            closing.callback(lock.close)
            _wait_for(lock)
        except sqlite3.Error as error:
            raise Problem(tr("This lock can't be taken: {error}.", error=error), path=path) from None
        yield


def _wait_for(lock: sqlite3.Connection) -> None:
    while True:  # short waits, so that Ctrl+C works
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
