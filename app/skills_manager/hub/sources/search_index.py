"""One index over all fetched sources. It is built from their cached entries, so losing it needs no network."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import msgspec

from skills_manager.base.paths import Paths
from skills_manager.base.text import digest
from skills_manager.hub.sources import fetched_sources
from skills_manager.hub.sources.fetched_sources import FetchedSource
from skills_manager.hub.sources.results import Result
from skills_manager.routing.index import FILE_FAILURES, Doc, Index, as_index_problem, discard_file
from skills_manager.routing.words import fold, runs

if TYPE_CHECKING:
    from skills_manager.routing.embeddings import Embedder

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS built (versions TEXT, fetched TEXT);
CREATE TABLE IF NOT EXISTS results (id TEXT PRIMARY KEY, name TEXT, result BLOB);
CREATE INDEX IF NOT EXISTS names ON results (name, id);
"""
# A match that scores under this share of the best one's has only an everyday word in common with the task.
_WEAKEST = 0.25


class SearchIndex:
    def __init__(self, db: sqlite3.Connection, sources: list[FetchedSource]) -> None:
        db.executescript(_SCHEMA)
        self._db, self.ranker = db, Index(db)
        versions = json.dumps([(source.address, source.version) for source in sources])
        built = db.execute("SELECT fetched FROM built WHERE versions = ?", (versions,)).fetchone()
        self.fetched: list[str] = json.loads(built[0]) if built else self._build(sources, versions)
        """The addresses of the sources that it holds."""

    @property
    def size(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM results").fetchone()[0])

    def find(self, text: str, limit: int, embedder: Embedder | None) -> list[Result]:
        """Packs of that very name, then those with it in their name, then the best for it as a task."""
        if embedder:  # it may have been switched on after the sources were fetched
            self.ranker.embed(embedder)
        matches = self.ranker.match(text, weak=True, embedder=embedder, limit=limit)
        ranks = {one.id: rank for rank, one in enumerate(matches) if one.score >= _WEAKEST * matches[0].score}
        name = _as_name(text)
        # One or two Latin letters are in most names by chance.
        condition = "instr(name, ?)" if len(name.encode()) > 2 else "name = ?"
        named = dict(self._db.execute(f"SELECT id, name FROM results WHERE {condition}", (name,))) if name else {}

        def best_first(key: str) -> tuple[bool, bool, int, str, str]:
            its_name = named.get(key, "")
            starts_a_word = key in named and (f"-{name}" in f"-{its_name}" or not name.isascii())
            return not (name and its_name == name), not starts_a_word, ranks.get(key, limit), its_name, key

        keys = sorted({*named, *ranks}, key=best_first)[:limit]
        rows = [self._db.execute("SELECT result FROM results WHERE id = ?", (key,)).fetchone() for key in keys]
        return [msgspec.msgpack.decode(row[0], type=Result) for row in rows if row]

    def _build(self, sources: list[FetchedSource], versions: str) -> list[str]:
        fetched, docs, rows = [], [], []
        for source in sources:
            entries = source.entries()
            if entries is not None:
                fetched.append(source.address)
            for entry in entries or ():
                one = entry.result
                # A number, since the ranker takes an id's words for a name. A stranger's triggers are only keywords.
                key = str(int(digest(repr((one.source, one.ref, one.kind, one.path, one.name)).encode())[:15], 16))
                version = digest(repr((one.description, entry.keywords, entry.body)).encode())
                body = partial(str, entry.body)
                docs.append(Doc(key, version, one.name, one.description, (), tuple(entry.keywords), body))
                rows.append((key, _as_name(one.name), msgspec.msgpack.encode(one)))
        self._db.execute("DELETE FROM built")
        self._db.execute("DELETE FROM results")
        self._db.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
        self._db.execute("INSERT INTO built VALUES (?, ?)", (versions, json.dumps(fetched)))
        self.ranker.update(docs)  # commits all of this, or none of it
        return fetched


def _as_name(text: str) -> str:
    return "-".join(runs(fold(text)))


def use(paths: Paths, addresses: list[str], work: Callable[[SearchIndex], T]) -> T:
    """Runs `work` on the index of these sources. If its file is damaged or can't be written, memory stands in."""
    path, sources = f"{fetched_sources.top(paths)}/index.db", [FetchedSource(paths, one) for one in addresses]
    try:
        with contextlib.closing(sqlite3.connect(path)) as db:
            return work(SearchIndex(db, sources))
    except FILE_FAILURES as error:
        discard_file(path, error)
    with as_index_problem(), contextlib.closing(sqlite3.connect(":memory:")) as db:
        return work(SearchIndex(db, sources))
