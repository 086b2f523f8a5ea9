"""Caches one model's vectors by the text that they encode, in a file that every scope shares."""

from __future__ import annotations

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skills_manager.routing.bert import Array

# The most vectors that a prompt waits for: enough for the packs that were just edited, or for a small library.
FEW = 8
_SAVED_TOGETHER = 16


class Vectors:
    def __init__(self, path: str, embed: Callable[[str], Array]) -> None:
        """`path` is the cache file, and `embed` computes a vector that isn't in it."""
        self._path, self._embed = path, embed
        self._loaded: dict[str, Array] = {}

    def fill(self, passages: list[str]) -> Iterator[int]:
        """Computes and saves vectors in steps, so that an interrupted run loses little. Yields each step's size."""
        for start in range(0, len(passages), _SAVED_TOGETHER):
            step = passages[start : start + _SAVED_TOGETHER]
            self._compute(step)
            yield len(step)

    def similarities(self, text: str, passages: dict[int, str]) -> dict[int, float]:
        """The cosine between `text` and each doc's passage.

        While many docs lack a vector the result is empty, because those that have one would outrank the rest.
        """
        import numpy as np

        if missing := self.missing(passages.values()):
            # Compute a few even if more are missing, so that a scope that is only used through prompts catches up.
            self._compute(missing[:FEW])
            if len(missing) > FEW:
                return {}
        matrix = np.array([self._loaded[passage] for passage in passages.values()])
        # Not a matrix product, whose rounding depends on a row's place: equal packs must tie.
        return dict(zip(passages, (matrix * self._embed(text)).sum(1).tolist(), strict=True))

    def missing(self, passages: Collection[str]) -> list[str]:
        """Loads the stored vectors of these passages, and returns the passages that have none."""
        import numpy as np

        self._loaded = {passage: self._loaded[passage] for passage in passages if passage in self._loaded}
        if wanted := [passage for passage in dict.fromkeys(passages) if passage not in self._loaded]:
            with self._store() as db:
                for passage in wanted:
                    row = db.execute("SELECT vector FROM vectors WHERE key = ?", (_key(passage),)).fetchone()
                    if row:
                        self._loaded[passage] = np.frombuffer(row[0], np.float32)
        return [passage for passage in wanted if passage not in self._loaded]

    def _compute(self, passages: list[str]) -> None:
        self._loaded.update({passage: self._embed(passage) for passage in passages})
        rows = [(_key(passage), self._loaded[passage].tobytes()) for passage in passages]
        with self._store() as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)

    @contextlib.contextmanager
    def _store(self) -> Iterator[sqlite3.Connection]:
        """Opens the cache file.

        If it is empty, busy or read-only we do without it, and if it is damaged we delete it.
        """
        path = self._path
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            db = sqlite3.connect(path, timeout=1)
        except (OSError, sqlite3.Error):
            db = sqlite3.connect(":memory:")
        try:
            with contextlib.closing(db), db:
                yield db
        except sqlite3.OperationalError:
            pass
        except sqlite3.DatabaseError:
            with contextlib.suppress(OSError):
                os.remove(path)


def _key(passage: str) -> bytes:
    return hashlib.sha256(passage.encode()).digest()
