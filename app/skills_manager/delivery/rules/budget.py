"""Fitting rule text into the token budget and the tools' own size limits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

from skills_manager.adapters.formats.protocol import Form
from skills_manager.base.tokens import LEAST_PER_WORD
from skills_manager.delivery.places.layout import Layout, Place
from skills_manager.delivery.rules.rule_text import Rendered, fits
from skills_manager.selection.pack_state import PackState

_LEAST_HEADER = 50


class Length(StrEnum):
    """How much of a pack its rule carries, from the most to the least. Reports show these values."""

    FULL_TEXT = "full text"
    FULL_TEXT_ALONE = "full text, without command blocks"
    COMMAND_BLOCK = "command block"
    CONSTRAINTS = "constraints"
    FOLDER_ONLY = "skill folder"

    @property
    def is_whole(self) -> bool:
        return self in (Length.FULL_TEXT, Length.FULL_TEXT_ALONE)


class Piece(NamedTuple):
    """One pack's rule in one place."""

    place: Place
    form: Form
    files: tuple[Rendered, ...]


class Level(NamedTuple):
    """One way to deliver a pack's rule: a form for each of some places."""

    length: Length
    forms: tuple[tuple[Place, Form], ...]


class Meter:
    """What each tool loads so far, and how full each shared file is."""

    def __init__(self, layout: Layout, limit: int) -> None:
        self.layout, self.limit = layout, limit
        self.tokens = Counter[str]()
        self._sizes = Counter[str]()
        self._chars = Counter[str]()
        self._users: dict[str, tuple[int, int]] = {}

    def add(self, pieces: Iterable[Piece], sign: int = 1) -> None:
        for place, _, files in pieces:
            for file in files:
                self._sizes[place.path] += sign * file.size
                self._chars[place.path] += sign * file.chars
                for tool in place.payers:
                    self.tokens[tool] += sign * file.tokens

    def holds(self, pieces: Iterable[Piece], limit: int) -> bool:
        """Whether all tools and files that these pieces touch are within their limits. Add the pieces first."""
        return all(
            self.within_size(piece) and all(self.tokens[tool] <= limit for tool in piece.place.payers)
            for piece in pieces
        )

    def within_size(self, piece: Piece) -> bool:
        place = piece.place
        if not place.format.SHARED:
            return all(fits(file, place) for file in piece.files)
        if place.path not in self._users:
            text = self.layout.users_text(place.path).replace("\r\n", "\n").replace("\n", "\r\n")
            self._users[place.path] = len(text.encode()), len(text)
        size, chars = self._users[place.path]
        return size + self._sizes[place.path] <= place.max_bytes and chars + self._chars[place.path] <= place.max_chars

    def could_hold(self, level: Level, words: int, limit: int, spent: bool = True) -> bool:
        """A quick lower-bound check, to avoid rendering text that can't fit.

        With `spent` false, it ignores the tokens used so far.
        """
        return all(
            _LEAST_HEADER + (words * LEAST_PER_WORD if form == "text" else 0) + self.tokens[tool] * spent <= limit
            for place, form in level.forms
            for tool in place.payers
        )


def can_take(layout: Layout, place: Place, text: Rendered, taken: Iterable[Piece]) -> bool:
    """Whether a place has room for one more text beside those that are `taken`, and no reader refuses it."""
    meter, piece = Meter(layout, 0), Piece(place, "text", (text,))
    meter.add([piece, *(other for other in taken if other.place.path == place.path)])
    return meter.within_size(piece) and not place.refuses(text.draft.widest())


class Fitted(NamedTuple):
    """What a pack's rule has become within the budget."""

    chosen: PackState
    pieces: list[Piece]
    length: Length
    stepped_down: bool


def rank(chosen: PackState) -> tuple[int, bool, str]:
    """The order in which packs get budget: by priority, then always-loaded ones first, then by id."""
    return -chosen.stored.info.priority, chosen.load != "always", chosen.stored.info.id


def fit(
    meter: Meter,
    candidates: list[tuple[PackState, list[Level], Level]],
    render: Callable[[PackState, Level], list[Piece]],
    listed_limit: int,
) -> list[Fitted]:
    """Gives each pack the best of its levels that fits, or else its floor, which it keeps whatever that costs.

    Once a pack misses a level, packs of lower priority don't get that level either, unless it could never have fitted.
    """
    candidates = sorted(candidates, key=lambda candidate: rank(candidate[0]))
    floors = [render(chosen, floor) if floor.forms else [] for chosen, _, floor in candidates]
    for pieces in floors:
        meter.add(pieces)
    missed_at_priority: dict[Level, int] = {}
    fitted = []
    for (chosen, levels, floor), floor_pieces in zip(candidates, floors, strict=True):
        info, always = chosen.stored.info, chosen.load == "always"
        limit = meter.limit if always else listed_limit
        meter.add(floor_pieces, -1)
        for level in levels:
            if level in missed_at_priority and (info.priority < missed_at_priority[level] or not always):
                continue
            if meter.could_hold(level, info.words, limit):
                pieces = render(chosen, level)
                meter.add(pieces)
                if meter.holds(pieces, limit):
                    fitted.append(Fitted(chosen, pieces, level.length, level is not levels[0]))
                    break
                meter.add(pieces, -1)
                alone = Meter(meter.layout, limit)
                alone.add(pieces)
                if not alone.holds(pieces, limit):
                    continue
            if meter.could_hold(level, info.words, limit, spent=False):
                missed_at_priority.setdefault(level, info.priority)
        else:
            meter.add(floor_pieces)
            fitted.append(Fitted(chosen, floor_pieces, floor.length, bool(levels)))
    return fitted
