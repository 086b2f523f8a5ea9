"""Scores each doc by the words that it shares with a task.

The score is FTS5's BM25, taken word by word so that FTS5's measure of a word's rarity can be replaced by one that also
works in a small library.
"""

import math
import re
import sqlite3
from collections import Counter
from typing import NamedTuple

from skills_manager.routing.words import terms

# Two tables, because FTS5 normalises by a row's whole length: a long body would drown its own description.
SCHEMA = (
    "CREATE VIRTUAL TABLE heads USING fts5(name, about, tokenize='porter unicode61 remove_diacritics 2')",
    "CREATE VIRTUAL TABLE bodies USING fts5(body, tokenize='porter unicode61 remove_diacritics 2')",
)
_RANK = {"heads": "bm25(heads, 1.0, 0.5)", "bodies": "bm25(bodies, 0.3)"}
_BODY_WEIGHT = 1.1
# Rarity is counted as if this many unrelated packs were there too. Otherwise no word is rare among three packs.
_UNSEEN = 30
_BODY_LENGTH = 40_000
# These three bound the time that a prompt takes, whatever its length and the library's size.
_MOST_REPEATS = 16
_MOST_WORDS = 64
_MOST_ROWS = 2500


class Fit(NamedTuple):
    """How well a task's words match each doc."""

    scores: dict[int, float]
    """The score of each doc that has any of the words, by the doc's number."""
    parts: list[tuple[str, float, dict[int, float]]]
    """Each word searched, its weight, and FTS5's score for each doc."""
    known: float
    """The share of the task's words that occur anywhere in the library."""

    def words(self, doc: int) -> list[str]:
        """The words that gave a doc its score, the largest contribution first."""
        shares: dict[str, float] = {}
        for word, weight, rows in self.parts:
            if doc in rows:
                shares[word] = shares.get(word, 0) + weight * rows[doc]
        return sorted(shares, key=lambda word: -shares[word])


def add(db: sqlite3.Connection, doc: int, name: str, about: str, body: str) -> int:
    """Indexes one doc, and returns the number of different words in its body."""
    head = " ".join(dict.fromkeys(terms(name))), " ".join(terms(about))
    db.execute("INSERT INTO heads (rowid, name, about) VALUES (?, ?, ?)", (doc, *head))
    # The title mostly repeats the name, which has been counted.
    counts = Counter(terms(re.sub(r"\A\s*# .*", "", body[:_BODY_LENGTH])))
    kept = "".join(f"{word} " * min(count, _MOST_REPEATS) for word, count in counts.items())
    db.execute("INSERT INTO bodies (rowid, body) VALUES (?, ?)", (doc, kept))
    return len(counts)


def fit(db: sqlite3.Connection, text: str, size: int) -> Fit:
    """Scores the docs against `text`.

    `size` is the number of docs. Scores are comparable between tasks and between libraries.
    """
    repeats = Counter(terms(text))
    words = list(repeats)
    if len(words) > _MOST_WORDS:
        words = words[: _MOST_WORDS // 2] + words[-_MOST_WORDS // 2 :]
    counts = [(_count(db, table, word), word, table) for word in words for table in _RANK]
    rarest_first = sorted((count, word, table) for count, word, table in counts if count)
    scores: dict[int, float] = {}
    parts = []
    # Bodies count less in a small library: any long body has many everyday words, and few packs can't show which.
    table_weights = {"heads": 1.0, "bodies": _BODY_WEIGHT * (size + 3) / (size + 10)}
    rows_left = max(_MOST_ROWS, size)
    for count, word, table in rarest_first:
        rows_left -= count
        if rows_left < 0:
            break  # what is left are the commonest words, which cost most and tell least
        weight = table_weights[table] * _rarity(count, size) / _fts5_rarity(count, size)
        # A long task matches more words by chance, so each of its words counts less.
        weight *= math.sqrt(min(repeats[word], 4)) / len(words) ** 0.4
        rows = dict(db.execute(f"SELECT rowid, -{_RANK[table]} FROM {table} WHERE {table} MATCH ?", (f'"{word}"',)))
        for doc, score in rows.items():
            scores[doc] = scores.get(doc, 0) + weight * score
        parts.append((word, weight, rows))
    known_words = {word for _, word, _ in rarest_first}
    return Fit(scores, parts, len(known_words) / max(len(words), 1))


def _count(db: sqlite3.Connection, table: str, word: str) -> int:
    # A word is only letters and digits, so in quotes it is never FTS5 syntax.
    return int(db.execute(f"SELECT count(*) FROM {table} WHERE {table} MATCH ?", (f'"{word}"',)).fetchone()[0])


def _rarity(count: int, size: int) -> float:
    """The weight of a word that occurs in `count` of `size` docs: at most about 1, and less the commoner it is."""
    return math.pow(math.log((size + _UNSEEN) / (count + 0.5), size + _UNSEEN), 1.25)


def _fts5_rarity(count: int, size: int) -> float:
    """The rarity factor inside FTS5's `bm25()`, which we divide out.

    It is nearly 0 for a word that half of the docs have.
    """
    return math.log((size - count + 0.5) / (count + 0.5)) if 2 * count < size else 1e-6
