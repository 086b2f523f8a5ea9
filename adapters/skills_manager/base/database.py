"""Opens the SQLite files in `state/`, and replaces a damaged one."""

import contextlib
import os
import sqlite3
import time

from skills_manager.base import notices
from skills_manager.base.language import later
from skills_manager.base.problem import too_new


def connect(path: str, schema: str, version: int, *, check: bool) -> sqlite3.Connection:
    """Opens a database, and creates it if need be.

    With `check`, every page is read. `is_damage` tells whether an error from here means that the file is damaged.
    """
    if path != ":memory:" and not os.path.exists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path)
    try:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > version:
            raise too_new(path, found)
        if found < version:
            db.executescript(f"BEGIN; {schema} PRAGMA user_version = {version}; COMMIT;")
        if check and db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("damaged")
        for table in _tables(db):
            db.execute(f'SELECT 1 FROM "{table}" LIMIT 1').fetchone()
    except BaseException:
        db.close()
        raise
    return db


def connect_despite_damage(path: str, schema: str, version: int) -> sqlite3.Connection:
    """Opens a database, and repairs it and leaves the user a notice if it is damaged.

    This is for the counts of use, which are read without the lock.
    """
    try:
        return connect(path, schema, version, check=False)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    text = later("It was damaged, and is set aside. The counts of use may be too low.")
    notices.add(os.path.dirname(path), text, path)
    return start_again(path, schema, version, salvage=True)


def _tables(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_missing(path: str) -> bool:
    """Whether the file is absent or empty. SQLite would silently take an empty file for a new database."""
    return not os.path.exists(path) or not os.path.getsize(path)


def damaged_name(path: str) -> str:
    """Where a damaged file is set aside. It is never deleted."""
    return f"{path}.damaged-{time.time_ns()}"


def start_again(path: str, schema: str, version: int, *, salvage: bool) -> sqlite3.Connection:
    """Sets a damaged file aside and opens a new one. With `salvage`, that gets the rows that can still be read."""
    aside = damaged_name(path)
    os.replace(path, aside)
    new = connect(path, schema, version, check=False)
    if salvage:
        with contextlib.closing(sqlite3.connect(aside)) as old, new:
            for table in _tables(new):
                # From both ends, so that a damaged page costs its own rows and not all that follow it.
                for order in ("", "ORDER BY rowid DESC"):
                    _copy_rows(old, new, table, order)
    return new


def _copy_rows(old: sqlite3.Connection, new: sqlite3.Connection, table: str, order: str) -> None:
    with contextlib.suppress(sqlite3.DatabaseError):
        old.execute("PRAGMA writable_schema = ON")  # else SQLite refuses a file that is shorter than it says
        for row in old.execute(f'SELECT * FROM "{table}" {order}'):
            new.execute(f'INSERT OR IGNORE INTO "{table}" VALUES ({", ".join("?" * len(row))})', row)
