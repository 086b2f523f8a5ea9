"""Unpacks a `format_N/made.tar.gz` so that it looks as if the old code had run in the new folder.

The state holds absolute paths, and digests of paths and of files that hold paths. This replaces them all. It knows
the stored formats of those commits and imports nothing of ours, so no change to our code can change what it makes.
"""

import contextlib
import hashlib
import json
import os
import re
import sqlite3
import sys
import tarfile
import time
from pathlib import Path
from urllib.parse import quote

import msgspec

PROGRAM_MADE_AT = "/tmp/skm-program/skm"
SOURCE_URL = "https://git.invalid/team/skills.git"
STATE = "home/.skills-manager/state"
_MSGPACK_TABLES = ("ledgers", "versions")


def archive_of(stored_format):
    return Path(__file__).parents[1] / f"format_{stored_format}/made.tar.gz"


def made_at(stored_format):
    return f"/tmp/skm-format-{stored_format}"


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:32]


def _as_in_a_hook_key(path):
    """The ledger names a hook by a pattern for its command."""
    return quote(re.escape(path), safe="*")


class _Replacements:
    """Old texts, each with the new text that takes its place."""

    def __init__(self, old_base, base):
        program = Path(sys.executable).with_name("skm.exe" if os.name == "nt" else "skm")
        self._old_base, self._base = old_base, base.as_posix()
        self._new = {old_base: self._base, PROGRAM_MADE_AT: program.as_posix()}
        self._new[_as_in_a_hook_key(old_base)] = _as_in_a_hook_key(self._base)

    def add_path(self, name):
        """Some files are named by the start of a path's digest: 16 digits, or 6 in the trash."""
        old, new = (_digest(os.fsencode(f"{base}/{name}")) for base in (self._old_base, self._base))
        self._new[old[:16]] = new[:16]
        self._new[f"-{old[:6]}."] = f"-{new[:6]}."

    def add_content(self, data):
        """The log and the backups know a file by its digest, which changes if the file holds a path."""
        if self.apply(data) != data:
            self._new[_digest(data)] = _digest(self.apply(data))

    def add_hooks(self, data):
        """The ledger and the log know a hook by the digest of its parsed entry."""
        for entries in json.loads(data)["hooks"].values():
            for entry in entries:
                self.add_content(json.dumps(entry, sort_keys=True).encode())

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


def unpack(stored_format, base, named_by_digest):
    """`named_by_digest` are the projects, and the folders that are in the trash or quarantine or have a draft."""
    with tarfile.open(archive_of(stored_format)) as archive:
        members = {member: archive.extractfile(member).read() if member.isfile() else None for member in archive}

    replacements = _Replacements(made_at(stored_format), base)
    for name in named_by_digest:
        replacements.add_path(name)
    for member, data in members.items():
        if data and not member.name.endswith(".db"):
            replacements.add_content(data)
        if member.name.endswith("/hooks.json"):
            replacements.add_hooks(data)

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
