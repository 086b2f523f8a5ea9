"""The search index that finds the packs for a task.

The prompt hook imports this module, so it uses only a little of the standard library.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from skills_manager.base import progress
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.routing import bm25, fusion, triggers, word_lists
from skills_manager.routing.words import clip, english, latin, spell_out, without_exclusions

if TYPE_CHECKING:
    from skills_manager.routing.embeddings import Embedder
    from skills_manager.routing.model import Model

TOP = 5
# The table is named after the format. Raise it when what is stored changes, and old caches are rebuilt.
_DOCS = "docs_4"
_SCHEMA = (
    *bm25.SCHEMA,
    *triggers.SCHEMA,
    f"CREATE TABLE {_DOCS} (doc INTEGER PRIMARY KEY, id TEXT UNIQUE, digest TEXT, length INTEGER, passage, in_english)",
)


class Doc(NamedTuple):
    """The searchable text of one pack."""

    id: str
    digest: str
    name: str
    description: str
    triggers: tuple[str, ...]
    tags: tuple[str, ...]
    body: Callable[[], str]
    """Reads the instructions. It is called only if `digest` differs from the indexed one."""


class Match(NamedTuple):
    id: str
    reason: str
    score: float
    """1 for a trigger. Any other match scores less, and 0.5 at the threshold."""


class IndexProblem(Problem):
    """SQLite failed on the index. It has a type of its own, so that it is never taken for a failure of `state/`."""


# SQLite has no checksums, so damage can also show as a row that is missing, or a value that makes no sense.
FILE_FAILURES = (sqlite3.Error, IndexProblem, ValueError, TypeError, LookupError)


def discard_file(path: str, error: Exception) -> None:
    """Deletes an index so that the next command rebuilds it, unless the error only says that it is in use."""
    if getattr(error.__cause__ or error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY:
        with contextlib.suppress(OSError):
            os.unlink(path)


def embedder_for(cache_folder: str, model: str | None) -> Embedder | None:
    """The embedding model, if it is already on this machine. `model` is None if it is off. Nothing is downloaded."""
    if model is None:
        return None
    from skills_manager.routing import embeddings

    return embeddings.load(cache_folder, model)


@contextlib.contextmanager
def as_index_problem() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise IndexProblem(tr("The search index can't be used: {error}.", error=error)) from error


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        if _DOCS not in self._tables():
            self._create()

    @classmethod
    @contextlib.contextmanager
    def in_memory(cls, copy_of: sqlite3.Connection | None = None) -> Iterator[Index]:
        with as_index_problem(), contextlib.closing(sqlite3.connect(":memory:")) as db:
            if copy_of:
                copy_of.backup(db)
            yield cls(db)

    def update(self, docs: Iterable[Doc]) -> None:
        """Makes the index hold exactly these docs. If a body can't be read, the index stays as it was."""
        wanted = {doc.id: doc for doc in docs}
        with as_index_problem(), self._db:
            self._lock_for_writing()
            for number, id_, digest in self._db.execute(f"SELECT doc, id, digest FROM {_DOCS}").fetchall():
                if id_ in wanted and wanted[id_].digest == digest:
                    del wanted[id_]
                else:
                    for table, key in ((_DOCS, "doc"), ("triggers", "doc"), ("heads", "rowid"), ("bodies", "rowid")):
                        self._db.execute(f"DELETE FROM {table} WHERE {key} = ?", (number,))
            for doc in wanted.values():
                self._add(doc)

    def embed(self, embedder: Embedder) -> None:
        """Computes the missing vectors now, so that no prompt has to."""
        models = dict.fromkeys(embedder)
        missing = {model: model.vectors.missing(self._passages(model).values()) for model in models}
        done = 0
        for model, texts in missing.items():
            for step in model.vectors.fill(texts):
                done += step
                progress.report(tr("Indexing"), done, sum(map(len, missing.values())))

    def match(
        self, text: str, *, weak: bool = False, embedder: Embedder | None = None, limit: int = TOP
    ) -> list[Match]:
        """Returns every triggered pack, then the best `limit` of the rest. With `weak`, the threshold is ignored."""
        text = clip(text)
        # The savepoint gives all the queries one view of the tables, even if another process is updating them.
        self._db.execute("SAVEPOINT matching")
        try:
            rows = self._db.execute(f"SELECT doc, id, length FROM {_DOCS}").fetchall()
            if not rows:
                return []
            triggered = triggers.find(self._db, text)
            fit = bm25.fit(self._db, text, len(rows))
            passages = {model: self._passages(model) for model in _models_for(text, fit, embedder)}
        finally:
            self._db.execute("RELEASE matching")
        meaning = _meaning(text, passages)
        strength = fusion.strengths(fit, [length for _, _, length in rows], meaning)
        ids = {doc: id_ for doc, id_, _ in rows}

        def best_first(doc: int) -> tuple[float, str]:
            return -strength.get(doc, 0), ids[doc]

        rest = [doc for doc in strength if doc not in triggered and (weak or strength[doc] >= 1)]
        matches = [
            Match(ids[doc], tr("trigger: {phrase}", phrase=triggered[doc]), 1.0)
            for doc in sorted(triggered, key=best_first)
        ]
        for doc in sorted(rest, key=best_first)[:limit]:
            reason = fusion.reason(fit.words(doc), meaning.cosines.get(doc))
            matches.append(Match(ids[doc], reason, fusion.score(strength[doc])))
        return matches

    def _passages(self, model: Model) -> dict[int, str]:
        """The text that a model encodes for each doc: its name, description, triggers and tags."""
        column = "passage" if model.is_multilingual else "in_english"
        return dict(self._db.execute(f"SELECT doc, {column} FROM {_DOCS} ORDER BY id"))

    def _tables(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]

    def _lock_for_writing(self) -> None:
        """Takes the write lock. Call it before reading what to change, since two hooks can start at once."""
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")

    def _create(self) -> None:
        with self._db:
            self._lock_for_writing()
            tables = self._tables()
            if _DOCS in tables:
                return
            for table in tables:
                if table in ("heads", "bodies", "triggers") or table.startswith("docs_"):
                    self._db.execute(f'DROP TABLE "{table}"')
            for statement in _SCHEMA:
                self._db.execute(statement)

    def _add(self, doc: Doc) -> None:
        name = spell_out(doc.name or doc.id)
        about = " ".join((without_exclusions(doc.description), *doc.triggers, *doc.tags))
        passage = clip(f"{name}: {about}")
        row = (doc.id, doc.digest, passage, passage if latin(passage) else word_lists.in_english(passage))
        number = self._db.execute(f"INSERT INTO {_DOCS} VALUES (NULL, ?, ?, 0, ?, ?)", row).lastrowid
        assert number is not None
        length = bm25.add(self._db, number, f"{doc.id} {doc.name} {name}", about, doc.body())
        self._db.execute(f"UPDATE {_DOCS} SET length = ? WHERE doc = ?", (length, number))
        triggers.add(self._db, number, doc.triggers)


def _models_for(text: str, fit: bm25.Fit, embedder: Embedder | None) -> list[Model]:
    """The models at hand that can read a text. Chinese gets both, since they go wrong on different tasks."""
    if not embedder or not any(map(str.isalpha, text)):
        return []
    if english(text) or (latin(text) and fit.known > 0.6):
        models = [embedder.english]
    else:
        models = [embedder.other, embedder.english] if word_lists.translated(text) else [embedder.other]
    return [one for one in dict.fromkeys(models) if one.is_multilingual or latin(word_lists.in_english(text))]


def _meaning(text: str, passages: dict[Model, dict[int, str]]) -> fusion.Meaning:
    """Asks each model. One that lacks too many vectors has no answer."""
    answers = {}
    for model, texts in passages.items():
        readable = text if model.is_multilingual else word_lists.in_english(text)
        if cosines := model.vectors.similarities(readable, texts):
            answers[model] = cosines
    means = {doc: sum(one[doc] for one in answers.values()) / len(answers) for doc in next(iter(answers.values()), ())}
    return fusion.Meaning(means, len(answers), all(model.is_multilingual for model in answers))
