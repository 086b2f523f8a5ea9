"""One cache file with a scope's search index, cards and settings, so that the prompt hook need not read the library.

Checking that it is up to date takes one `stat` for each file that it was built from.
"""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from skills_manager.routing import inputs
from skills_manager.routing.index import FILE_FAILURES, Index, Match, as_index_problem, discard_file
from skills_manager.routing.reply import Card

if TYPE_CHECKING:
    from skills_manager.routing.embeddings import Embedder

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS snapshot (name TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS cards (id TEXT PRIMARY KEY, mark TEXT, card TEXT);
"""


class Snapshot:
    """The open cache. If its file can't be read or written, it is built in memory and answers from there."""

    def __init__(self, path: str, build: Callable[[Snapshot], None]) -> None:
        """`build` brings the index and the cards up to date. It is called only if a pack or a setting has changed."""
        self._path, self._build = path, build
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        try:
            self._open(path)
        except FILE_FAILURES as error:
            self._do_without_the_file(error)

    def _open(self, path: str) -> None:
        self.db = sqlite3.connect(path)
        try:
            self.db.executescript(_SCHEMA)
            self.index = Index(self.db)
            if not self._is_current():
                self._build(self)
            self.settings: dict[str, Any] = dict(json.loads(self._get("settings")))
        except BaseException:
            self.db.close()
            raise

    def _do_without_the_file(self, error: Exception) -> None:
        discard_file(self._path, error)
        with as_index_problem():
            self._open(":memory:")

    def _query(self, query: Callable[[], T]) -> T:
        """Runs a query, and again in memory if it fails: damage deep in the file shows only when a query reaches it."""
        try:
            return query()
        except FILE_FAILURES as error:
            self.db.close()
            self._do_without_the_file(error)
        with as_index_problem():
            return query()

    def close(self) -> None:
        self.db.close()

    def _get(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM snapshot WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def _is_current(self) -> bool:
        paths = self._get("paths")
        return bool(paths) and inputs.signature(paths.split(b"\0")) == self._get("signature")

    def match(self, task: str, *, weak: bool = False, embedder: Embedder | None = None) -> list[Match]:
        return self._query(lambda: self.index.match(task, weak=weak, embedder=embedder))

    def embed(self, embedder: Embedder) -> None:
        self._query(lambda: self.index.embed(embedder))

    def cards(self, ids: Iterable[str]) -> list[Card]:
        wanted = list(ids)
        return self._query(lambda: self._read_cards(wanted))

    def _read_cards(self, ids: list[str]) -> list[Card]:
        rows = (self.db.execute("SELECT card FROM cards WHERE id = ?", (key,)).fetchone() for key in ids)
        return [Card(*json.loads(row[0])) for row in rows if row]

    @as_index_problem()
    def store(
        self,
        cards: Mapping[str, tuple[str, Callable[[], Card]]],
        settings: dict[str, Any],
        paths: list[str],
        since: int,
    ) -> None:
        """Saves the result of a build.

        Each card comes as a version mark and a function that makes it, which is called only if the mark has changed.
        `paths` are the files that the build read, starting at `since` nanoseconds.
        """
        stored_marks = dict(self.db.execute("SELECT id, mark FROM cards"))
        self.db.executemany("DELETE FROM cards WHERE id = ?", [(key,) for key in stored_marks if key not in cards])
        changed = (
            (key, mark, json.dumps(make())) for key, (mark, make) in cards.items() if stored_marks.get(key) != mark
        )
        self.db.executemany("REPLACE INTO cards VALUES (?, ?, ?)", changed)
        encoded = list(map(os.fsencode, paths))
        values = {
            "settings": json.dumps(settings),
            "paths": b"\0".join(encoded),
            "signature": inputs.signature(encoded, since),
        }
        self.db.executemany("REPLACE INTO snapshot VALUES (?, ?)", values.items())
        self.db.commit()
