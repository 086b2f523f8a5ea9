"""Which packs a task needs, and those packs as prompt text."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from skills_manager.adapters.pack import Pack
from skills_manager.base.paths import Paths
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.hub.routing import indexing, snapshots
from skills_manager.hub.sync import emergency_stop
from skills_manager.hub.workspace import Workspace
from skills_manager.routing import embeddings, reply, stop_phrases
from skills_manager.routing.index import Index, Match
from skills_manager.routing.reply import Reply
from skills_manager.routing.snapshot import Snapshot
from skills_manager.sync import writer

__all__ = ["Match", "Reply"]
Progress = Callable[[int, int], None]


class Matcher:
    """Matches tasks against one scope's packs."""

    def __init__(self, paths: Paths, snapshot: Snapshot) -> None:
        self.snapshot, self.embedder = snapshot, snapshots.embedder(paths, snapshot)
        self.lacks_model = snapshot.settings["semantic"] and not self.embedder
        if self.embedder:
            snapshot.embed(self.embedder)

    def match(self, task: str, *, weak: bool = False) -> list[Match]:
        return self.snapshot.match(task, weak=weak, embedder=self.embedder)

    def prompt(self, matches: list[Match]) -> Reply:
        """The matches as text to paste. The tool may read none of our files, so always-loaded packs follow."""
        settings = self.snapshot.settings
        cards = self.snapshot.cards(dict.fromkeys([*(match.id for match in matches), *settings["always"][:50]]))
        return reply.compose(cards, settings["budget"], MAX_TEXT_BYTES)


@contextlib.contextmanager
def matcher(scope_id: str) -> Iterator[Matcher]:
    paths = Paths.current()
    with snapshots.current(paths, scope_id) as snapshot:
        yield Matcher(paths, snapshot)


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
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        index = Index(db)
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


def fetch_model(progress: Progress | None = None) -> None:
    """Fetches the model that the settings name, without holding the lock, and then switches it on."""
    with Workspace.reading() as workspace:
        name, cache = workspace.config.semantic_model, workspace.paths.cache
    embeddings.fetch(cache, name, progress)
    switch_model(True)


def switch_model(on: bool) -> None:
    with Workspace.writing("model") as (workspace, run):
        config = workspace.config
        if config.semantic_fallback != on:
            budget = config.fields.section("token_budget").changed({"semantic_fallback": on})
            run.must(writer.edit(config.path, config.text, config.edited({"token_budget": budget})))
