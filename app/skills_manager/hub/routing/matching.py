"""Which packs a task needs, and those packs as prompt text."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from skills_manager.adapters.pack import Pack
from skills_manager.base.paths import Paths
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.hub.routing import indexing, snapshots
from skills_manager.hub.sync import emergency_stop
from skills_manager.hub.workspace import Workspace
from skills_manager.routing import copies, embeddings, stop_phrases
from skills_manager.routing.index import Index, Match, embedder_for
from skills_manager.routing.reply import Card, Limits, Reply
from skills_manager.routing.snapshot import Snapshot
from skills_manager.sync import writer

__all__ = ["Match", "Reply"]
_WHOLE_GUESSES = 3
"""How many matches without a trigger are whole in a text to paste. More would crowd out the always-loaded packs."""


class Matcher:
    """Matches tasks against one scope's packs."""

    def __init__(self, paths: Paths, snapshot: Snapshot, scope_id: str) -> None:
        self._copies = snapshots.copies_folder(paths, scope_id)
        self.snapshot, self.embedder = snapshot, embedder_for(paths.cache, snapshot.settings["model"])
        self.lacks_model = snapshot.settings["model"] is not None and not self.embedder
        if self.embedder:
            snapshot.embed(self.embedder)

    def match(self, task: str, *, weak: bool = False) -> list[Match]:
        return self.snapshot.match(task, weak=weak, embedder=self.embedder)

    def prompt(self, matches: list[Match]) -> Reply:
        """The matches as text to paste. The tool may read none of our files, so always-loaded packs follow."""
        settings = self.snapshot.settings
        guesses = [match.id for match in matches if match.score < 1]
        weaker = [key for key in guesses[_WHOLE_GUESSES:] if key not in settings["always"]]
        stronger = [match.id for match in matches if match.id not in weaker]
        in_full = self.snapshot.cards(dict.fromkeys([*stronger, *settings["always"][:50]]))
        limits = Limits(settings["budget"], MAX_TEXT_BYTES)
        return copies.compose(in_full, self.snapshot.cards(weaker), limits, [self._copies])

    def pointers(self, matches: list[Match]) -> list[Card]:
        """The matches, each with a file that holds all of its text."""
        return [copies.written(card, self._copies) for card in self.snapshot.cards(match.id for match in matches)]


@contextlib.contextmanager
def matcher(scope_id: str) -> Iterator[Matcher]:
    paths = Paths.current()
    with snapshots.current(paths, scope_id) as snapshot:
        yield Matcher(paths, snapshot, scope_id)


class Trial(NamedTuple):
    """The packs that one task matches, and the prompt text made from them."""

    matches: list[Match]
    reply: Reply
    budget: int
    lacks_model: bool


def try_task(task: str, scope_id: str) -> Trial:
    with matcher(scope_id) as found:
        matches = found.match(task)
        return Trial(matches, found.prompt(matches), found.snapshot.settings["budget"], found.lacks_model)


def stops(task: str) -> emergency_stop.Stopped | None:
    """Carries out the emergency stop if the whole task is a stop phrase. Otherwise returns None."""
    return emergency_stop.stop() if stop_phrases.is_stop(task) else None


def match_among(task: str, packs: Iterable[Pack]) -> list[Match]:
    """Matches a task by words alone, among packs that need not be in any library."""
    with Index.in_memory() as index:
        index.update(indexing.doc(pack, partial(str, pack.instructions)) for pack in packs)
        return index.match(task, weak=True)


class Model(NamedTuple):
    name: str
    installed: bool
    """Whether the extra `semantic` is installed."""
    on: bool
    ready: bool


def model() -> Model:
    with Workspace.reading() as workspace:
        config, cache = workspace.config, workspace.paths.cache
    ready = bool(config.semantic_fallback and embeddings.load(cache, config.semantic_model))
    return Model(
        config.semantic_model or embeddings.DEFAULT_MODEL, embeddings.available(), config.semantic_fallback, ready
    )


def fetch_model() -> None:
    """Fetches the model that the settings name, without holding the lock, and then switches it on."""
    with Workspace.reading() as workspace:
        name, cache = workspace.config.semantic_model, workspace.paths.cache
    embeddings.fetch(cache, name)
    switch_model(True)


def switch_model(on: bool) -> None:
    with Workspace.writing("model") as (workspace, run):
        config = workspace.config
        if config.semantic_fallback != on:
            budget = config.fields.section("token_budget").changed({"semantic_fallback": on})
            run.must(writer.edit(config.path, config.text, config.edited({"token_budget": budget})))
