"""Unpacks `made.tar.gz` so that it looks as if the old code had run in the new folder.

The state holds absolute paths, and digests of paths and of files that hold paths. This replaces them all. It knows
the stored format of that commit and imports nothing of ours, so no change to our code can change what it makes.
"""

import contextlib
import hashlib
import os
import re
import sqlite3
import sys
import tarfile
import time
from pathlib import Path

import msgspec

ARCHIVE = Path(__file__).with_name("made.tar.gz")
MADE_AT = "/tmp/skm-format-1"
PROGRAM_MADE_AT = "/tmp/skm-program/skm"
SOURCE_URL = "https://git.invalid/team/skills.git"
GIT_SETTINGS = f"""\
[user]
name = Someone
email = someone@example.com
[url "{MADE_AT}/source.git"]
insteadOf = {SOURCE_URL}
"""
STATE = "home/.skills-manager/state"
_MSGPACK_TABLES = ("ledgers", "versions")


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:32]


class _Replacements:
    """Old texts, each with the new text that takes its place."""

    def __init__(self, base):
        program = Path(sys.executable).with_name("skm.exe" if os.name == "nt" else "skm")
        self._base = base.as_posix()
        self._new = {MADE_AT: self._base, PROGRAM_MADE_AT: program.as_posix()}

    def add_path(self, name):
        """Some files are named by the start of a path's digest: 16 digits, or 6 in the trash."""
        old, new = (_digest(os.fsencode(f"{base}/{name}")) for base in (MADE_AT, self._base))
        self._new[old[:16]] = new[:16]
        self._new[f"-{old[:6]}."] = f"-{new[:6]}."

    def add_content(self, data):
        """The log and the backups know a file by its digest, which changes if the file holds a path."""
        if self.apply(data) != data:
            self._new[_digest(data)] = _digest(self.apply(data))

    def apply(self, value):
        if isinstance(value, str):
            return re.sub("|".join(map(re.escape, self._new)), lambda found: self._new[found[0]], value)
        if isinstance(value, bytes):
            return self.apply(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        if isinstance(value, list):
            return [self.apply(item) for item in value]
        if isinstance(value, dict):
            return {self.apply(key): self.apply(item) for key, item in value.items()}
        return value


def unpack(base):
    with tarfile.open(ARCHIVE) as archive:
        members = {member: archive.extractfile(member).read() if member.isfile() else None for member in archive}

    replacements = _Replacements(base)
    for name in ("project", "home/.claude/skills/stranger", "home/.skills-manager/skills/custom/binned"):
        replacements.add_path(name)
    replacements.add_path("home/.skills-manager/skills/custom/drafted")
    for member, data in members.items():
        if data and not member.name.endswith(".db"):
            replacements.add_content(data)

    for member, data in members.items():
        path = base / replacements.apply(member.name)
        if member.name.startswith(f"{STATE}/backups/") and data is not None:
            path = path.parent.with_name(path.name[:2]) / path.name
        if data is None:
            path.mkdir(parents=True, exist_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data if member.name.endswith(".db") else replacements.apply(data))
        path.chmod(member.mode)

    state = base / STATE
    for database in state.glob("*.db"):
        _rewrite_database(database, replacements)
    _execute(
        state / "ledger.db", "UPDATE facts SET value = ? WHERE name = 'audit'", _chain_again(state / "audit.jsonl")
    )
    # Backups of generated files last 30 days, and the archive is older than that.
    _execute(state / "backups.db", "UPDATE blobs SET expires = ? WHERE expires", int(time.time()) + 30 * 86400)


def _execute(database, statement, value):
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute(statement, (value,))


def _rewrite_database(database, replacements):
    def rewritten(table, value):
        if table in _MSGPACK_TABLES and isinstance(value, bytes):
            return msgspec.msgpack.encode(replacements.apply(msgspec.msgpack.decode(value)))
        return replacements.apply(value)

    with contextlib.closing(sqlite3.connect(database)) as db, db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            rows = db.execute(f"SELECT * FROM {table}").fetchall()
            db.execute(f"DELETE FROM {table}")
            for row in rows:
                marks = ", ".join("?" * len(row))
                db.execute(f"INSERT INTO {table} VALUES ({marks})", [rewritten(table, value) for value in row])


def _chain_again(log):
    """Each line holds its own hash and that of the line before. Returns the last line's number and hash."""
    lines, previous = [], b""
    for line in log.read_bytes().splitlines():
        rest = b'"previous":"%s","run":%s' % (previous, line.partition(b',"run":')[2])
        previous = _digest(rest).encode()
        lines.append(b'{"hash":"%s",%s\n' % (previous, rest))
    log.write_bytes(b"".join(lines))
    return f"{len(lines)} {previous.decode()}"
