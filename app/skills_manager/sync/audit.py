"""The audit log: one JSON line a run, each holding the hash of the line before."""

from __future__ import annotations

import contextlib
import mmap
import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec

from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest
from skills_manager.sync.logged_commands import LoggedCommands
from skills_manager.sync.records import Run

_START = re.compile(rb'\{"hash":"(\w{32})","previous":"(\w*)","run":\{"id":(\d+)')
_TIME = re.compile(rb',"time":"([\w:-]+)"')
_HASHED_FROM = len(b'{"hash":"",') + 32


class Head(NamedTuple):
    """The id and hash of the log's last entry."""

    id: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.id} {self.hash}"

    @classmethod
    def parse(cls, text: str) -> Head:
        number, _, found = text.partition(" ")
        return cls(int(number or 0), found)


class Start(NamedTuple):
    """What the start of an entry's line says, and where in the file that is."""

    id: int
    time: str
    previous: str
    offset: int


class _Line(msgspec.Struct):
    run: Run


class AuditLog:
    def __init__(self, path: str, commands: LoggedCommands) -> None:
        self.path, self._commands = path, commands

    def _size(self) -> int:
        return os.path.getsize(self.path) if os.path.exists(self.path) else 0

    def _lines_backwards(self, most: int | None = None) -> Iterator[bytes]:
        """Whole lines only, each cut to `most` bytes: one without its newline was torn by a crash."""
        if not self._size():
            return
        with open(self.path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = data.rfind(b"\n")
            while end >= 0:
                start = data.rfind(b"\n", 0, end)
                yield data[start + 1 : min(end, start + 1 + most) if most else end]
                end = start

    def head(self) -> Head:
        starts = map(_START.match, self._lines_backwards(200))
        return next((Head(int(start[3]), start[1].decode()) for start in starts if start), Head())

    def runs(self, longest: int | None = None) -> Iterator[Run]:
        """The logged runs, newest first. Lines over `longest` bytes are skipped. So are damaged ones: see `verify`."""
        for line in self._lines_backwards(longest):
            with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield msgspec.json.decode(self._commands.restored(line), type=_Line).run

    def starts(self) -> Iterator[Start]:
        """Oldest first. Damaged lines are skipped."""
        offset = 0
        with contextlib.suppress(FileNotFoundError), open(self.path, "rb") as file:
            for line in file:
                if (start := _START.match(line)) and (time := _TIME.match(line, start.end())):
                    yield Start(int(start[3]), time[1].decode(), start[2].decode(), offset)
                offset += len(line)

    def drop_before(self, first: Start) -> None:
        with open(self.path, "rb") as file:
            file.seek(first.offset)
            rest = file.read()
        atomic.write_private(self.path, rest)

    def append(self, run: Run, previous: Head) -> Head:
        rest = b'"previous":"%s","run":%s}' % (previous.hash.encode(), self._commands.hidden(msgspec.json.encode(run)))
        head = Head(run.id, digest(rest))
        atomic.append(self.path, b'{"hash":"%s",%s\n' % (head.hash.encode(), rest))
        return head

    def _end_of_line(self, *, before_last: bool) -> int:
        """The length of the log's whole lines, or of all but the last of them."""
        if not self._size():
            return 0
        with open(self.path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = data.rfind(b"\n")
            return (data.rfind(b"\n", 0, max(end, 0)) if before_last else end) + 1

    def take_torn_end(self) -> bytes:
        """Cuts off what follows the last whole line, which would spoil the next entry. Returns it."""
        whole = self._end_of_line(before_last=False)
        if whole == self._size():
            return b""
        with open(self.path, "rb") as file:
            file.seek(whole)
            torn = file.read()
        os.truncate(self.path, whole)
        return torn

    def drop_unfinished(self, run_id: int) -> None:
        """Removes what a run that never ended had got into the log."""
        self.take_torn_end()
        if self.head().id == run_id:
            os.truncate(self.path, self._end_of_line(before_last=True))

    def verify(self, expected: Head, begins_after: Collection[str]) -> tuple[int, list[Problem]]:
        """Checks the hash chain, and returns the number of entries and the problems.

        `expected` is the last entry as the ledger remembers it, which shows a removal from the end.
        `begins_after` shows one from the start.
        """
        problems, head, count = [], Head(), 0
        with contextlib.suppress(FileNotFoundError), open(self.path, "rb") as file:
            for count, line in enumerate(file, 1):
                start = _START.match(line)
                if not start or digest(line.rstrip(b"\r\n")[_HASHED_FROM:]) != start[1].decode():
                    problems.append(Problem(tr("This entry was altered."), path=self.path, line=count))
                elif start[2].decode() not in ([head.hash] if head.id else begins_after):
                    message = tr("An entry before this one was removed or replaced.")
                    problems.append(Problem(message, path=self.path, line=count))
                head = Head(int(start[3]), start[1].decode()) if start else head
        if expected.id and head.id <= expected.id and head != expected:
            message = tr("The log should end with change {run}: it was removed or replaced.", run=expected.id)
            problems.append(Problem(message, path=self.path))
        return count, problems
