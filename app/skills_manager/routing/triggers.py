"""Finds the packs' trigger phrases in a task, as whole words and in any letter case."""

import json
import sqlite3
import unicodedata

from skills_manager.routing.words import fold, runs, storable, unspaced

SCHEMA = (
    "CREATE TABLE triggers (opening TEXT, phrase TEXT, written TEXT, doc INTEGER)",
    "CREATE INDEX triggers_by_opening ON triggers (opening)",
    "CREATE INDEX triggers_by_doc ON triggers (doc)",
)


def add(db: sqlite3.Connection, doc: int, triggers: tuple[str, ...]) -> None:
    """Indexes a doc's triggers by their opening: the first word, or the first character in a script without spaces."""
    for written in triggers:
        if phrase := fold(written):
            first = next(iter(runs(phrase)), "")
            opening = first[0] if first and unspaced(first[0]) else first
            db.execute("INSERT INTO triggers VALUES (?, ?, ?, ?)", (opening, phrase, storable(written).strip(), doc))


def find(db: sqlite3.Connection, text: str) -> dict[int, str]:
    """Returns each triggered doc, with the longest of its triggers that is in the text."""
    text = fold(text)
    openings = {""}
    for run in runs(text):
        openings.update(run if unspaced(run[0]) else [run])
    rows = db.execute(
        "SELECT doc, phrase, written FROM triggers WHERE opening IN (SELECT value FROM json_each(?))"
        " ORDER BY length(phrase), written",
        (json.dumps(list(openings)),),
    )
    return {doc: written for doc, phrase, written in rows if _has_whole_phrase(text, phrase)}


def _has_whole_phrase(text: str, phrase: str) -> bool:
    """Whether `phrase` is in `text` other than as part of a longer word."""
    start = text.find(phrase)
    while start >= 0:
        end = start + len(phrase)
        if not (_in_one_word(text[start - 1 : start], phrase[0]) or _in_one_word(phrase[-1], text[end : end + 1])):
            return True
        start = text.find(phrase, start + 1)
    return False


def _in_one_word(left: str, right: str) -> bool:
    """Whether two neighbouring characters belong to the same word."""
    return all(
        side and (side == "_" or unicodedata.category(side)[0] in "LNM") and not unspaced(side)
        for side in (left, right)
    )
