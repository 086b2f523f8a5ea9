"""Facts, findings and token counts, worked out again only for what has changed."""

from __future__ import annotations

import contextlib
import os

from msgspec import Struct

from skills_manager.base import cache
from skills_manager.base.tokens import estimate
from skills_manager.health import facts, scanning
from skills_manager.health.facts import Facts
from skills_manager.health.folders import Folder
from skills_manager.health.scanning import Scanned
from skills_manager.security.findings import revision

_FORMAT = 1
_MOST_TEXTS = 20_000


class _Card(Struct, array_like=True, gc=False):
    signatures: dict[str, int]
    facts: Facts
    scanned: Scanned | None = None


class _Saved(Struct, array_like=True):
    rules: str
    cards: dict[str, _Card]
    tokens: dict[str, int]


class FactCache:
    def __init__(self, cache_folder: str) -> None:
        self._path = f"{cache_folder}/health-{_FORMAT}"
        saved = cache.load(self._path, _Saved)
        self._saved = saved if saved and saved.rules == revision() else _Saved(revision(), {}, {})
        self._cards: dict[str, _Card] = {}
        self._tokens: dict[str, int] = {}
        self._changed = False

    def _card(self, folder: Folder) -> _Card:
        if folder.path not in self._cards:
            card = self._saved.cards.get(folder.path)
            if not card or card.signatures != folder.signatures or not all(folder.signatures.values()):
                card, self._changed = _Card(folder.signatures, facts.read(folder)), True
            self._cards[folder.path] = card
        return self._cards[folder.path]

    def facts(self, folder: Folder) -> Facts:
        return self._card(folder).facts

    def scanned(self, folder: Folder) -> Scanned:
        card = self._card(folder)
        if card.scanned is None:
            card.scanned, self._changed = scanning.scan(folder), True
        return card.scanned

    def tokens(self, text: str) -> int:
        if text not in self._tokens:
            known = self._saved.tokens.get(text)
            self._tokens[text] = estimate(text) if known is None else known
            self._changed |= known is None
        return self._tokens[text]

    def save(self) -> None:
        """What other scopes need stays."""
        if not self._changed:
            return
        saved, self._changed = self._saved, False
        saved.cards = {path: card for path, card in saved.cards.items() if os.path.isdir(path)} | self._cards
        saved.tokens = (saved.tokens if len(saved.tokens) < _MOST_TEXTS else {}) | self._tokens
        with contextlib.suppress(UnicodeEncodeError):  # a file name that is not Unicode
            cache.save(self._path, saved)
