"""Scores each doc by the words that it shares with a task.

The score is FTS5's BM25, taken word by word so that FTS5's measure of a word's rarity can be replaced by one that also
works in a small library.
"""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple, TypeVar

from skills_manager.routing import word_lists
from skills_manager.routing.words import terms, unspaced

T = TypeVar("T")

# Two tables, because FTS5 normalises by a row's whole length: a long body would drown its own description.
SCHEMA = (
    "CREATE VIRTUAL TABLE heads USING fts5(name, about, tokenize='porter unicode61 remove_diacritics 2')",
    "CREATE VIRTUAL TABLE bodies USING fts5(body, tokenize='porter unicode61 remove_diacritics 2')",
)
_RANK = {"heads": "bm25(heads, 1.0, 0.5)", "bodies": "bm25(bodies, 0.3)"}
_BODY_WEIGHT = 1.1
_PAIR_WEIGHT = 0.6
_EVERYDAY = 0.25
_LATER_MEANING = 0.95
# Chinese is searched by each pair of characters, which gives more matches for the same words than English does.
_AS_TYPED = 0.9
# Rarity is counted as if this many unrelated packs were there too. Otherwise no word is rare among three packs.
_UNSEEN = 30
_BODY_LENGTH = 40_000
# These three bound the time that a prompt takes, whatever its length and the library's size.
_MOST_REPEATS = 16
_MOST_WORDS = 64
_MOST_ROWS = 5000


class Clue(NamedTuple):
    """One word of a task, or two that stand together."""

    text: str
    scores: dict[int, float]
    """By the doc's number."""
    in_heads: Collection[int]
    """The docs that have it in their name or description."""
    telling: float
    """How much it says of a task's subject, from 0 to 1."""


class Fit(NamedTuple):
    """How well a task's words match each doc."""

    scores: dict[int, float]
    """The score of each doc that has any of the words, by the doc's number."""
    clues: list[Clue]
    known: float
    """The share of the task's words that occur anywhere in the library."""
    length: int
    """The number of the task's different words."""

    def words(self, doc: int) -> list[str]:
        """The words that gave a doc its score, the largest contribution first."""
        found = (clue for clue in self.clues if doc in clue.scores and " " not in clue.text)
        return list(dict.fromkeys(clue.text for clue in sorted(found, key=lambda clue: -clue.scores[doc])))

    def subject_words(self, doc: int) -> float:
        """How many telling words the task shares with a doc's name and description."""
        by_text = {clue.text: clue.telling for clue in self.clues if doc in clue.in_heads}
        return sum(by_text.values())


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
    in_order = terms(text)
    repeats = Counter(in_order)
    words, chinese = _both_ends(list(repeats)), _both_ends(word_lists.translated(text), _MOST_WORDS // 4)
    spaced = [word for word in words if not unspaced(word[0])]
    found = _Search(db, size, [*words, *(meaning for line in chinese for meaning in line[1:])])

    # A long task matches more words by chance, so each of its words counts less.
    share = 1 / max(len(words), 1) ** 0.4
    clues = [found.clue(word, [word], share * math.sqrt(min(repeats[word], 4))) for word in words]
    pairs = dict.fromkeys(pair for pair in pairwise(in_order) if pair[0] in spaced and pair[1] in spaced)
    clues += (found.together(pair, share) for pair in _both_ends(list(pairs)))
    scores = _added_up(clues)
    if chinese:
        # The task counts as typed or in English, whichever fits a doc better, and the other way a little.
        share = 1 / (len(chinese) + len(spaced)) ** 0.4
        in_english = [found.clue(line[0], line[1:], share) for line in chinese]
        translated = _added_up([*in_english, *(found.clue(word, [word], share) for word in spaced)])
        both = {doc: (_AS_TYPED * scores.get(doc, 0), translated.get(doc, 0)) for doc in scores | translated}
        scores = {doc: max(ways) + min(ways) / 4 for doc, ways in both.items()}
        clues += in_english
    return Fit(
        scores,
        clues,
        sum(map(found.knows, words)) / max(len(words), 1),
        len(chinese) + len(spaced) if chinese else len(words),
    )


def _both_ends(items: list[T], most: int = _MOST_WORDS) -> list[T]:
    return items[: most // 2] + items[-most // 2 :] if len(items) > most else items


def _added_up(clues: list[Clue]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for clue in clues:
        for doc, score in clue.scores.items():
            scores[doc] = scores.get(doc, 0) + score
    return scores


class _Search:
    """Looks a task's words up, the rarest first. The commonest cost most and tell least, so they may be left out."""

    def __init__(self, db: sqlite3.Connection, size: int, words: list[str]) -> None:
        self._db, self._size = db, size
        self._counts = {(word, table): _count(db, table, word) for word in dict.fromkeys(words) for table in _RANK}
        self._rows: dict[tuple[str, str], dict[int, float]] = {}
        # Bodies count less in a small library: any long body has many everyday words, and few packs can't show which.
        weights = {"heads": 1.0, "bodies": _BODY_WEIGHT * (size + 3) / (size + 10)}
        rows_left = max(_MOST_ROWS, size)
        for count, (word, table) in sorted((count, key) for key, count in self._counts.items() if count):
            if (rows_left := rows_left - count) < 0:
                break
            weight = weights[table] * _rarity(count, size) / _fts5_rarity(count, size)
            query = f"SELECT rowid, -{_RANK[table]} * ? FROM {table} WHERE {table} MATCH ?"
            self._rows[word, table] = dict(db.execute(query, (weight, f'"{word}"')))

    def knows(self, word: str) -> bool:
        return any(self._counts[word, table] for table in _RANK)

    def clue(self, text: str, meanings: list[str], weight: float) -> Clue:
        """A doc scores by the one of the word's meanings that fits it best."""
        scores: dict[int, float] = {}
        for place, word in enumerate(meanings):
            share = weight * _LATER_MEANING**place
            heads, bodies = (self._rows.get((word, table), {}) for table in _RANK)
            for doc in heads.keys() | bodies.keys():
                scores[doc] = max(scores.get(doc, 0), share * (heads.get(doc, 0) + bodies.get(doc, 0)))
        in_heads = {doc for word in meanings for doc in self._rows.get((word, "heads"), ())}
        uses = max(1, *(self._counts[word, "bodies"] for word in meanings))
        telling = _rarity(uses, self._size) ** 0.4 * (_EVERYDAY if in_heads and word_lists.is_everyday(text) else 1)
        return Clue(text, scores, in_heads, telling)

    def together(self, pair: tuple[str, str], weight: float) -> Clue:
        """Two words that follow each other in a description too, such as `landing page`, name one thing."""
        text, may_be = " ".join(pair), all(self._counts[word, "heads"] for word in pair)
        docs = (
            [doc for (doc,) in self._db.execute("SELECT rowid FROM heads WHERE heads MATCH ?", (f'"{text}"',))]
            if may_be
            else []
        )
        return Clue(text, dict.fromkeys(docs, _PAIR_WEIGHT * weight * _rarity(len(docs), self._size)), (), 0)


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
