"""Opening a scope's routing snapshot. Little is imported unless it has to be built again."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from skills_manager.base.paths import Paths
from skills_manager.base.text import digest
from skills_manager.routing.snapshot import Snapshot


def _name(paths: Paths, scope_id: str) -> str:
    return digest(os.fsencode(f"{paths.root} {scope_id}"))[:16]


def copies_folder(paths: Paths, scope_id: str) -> str:
    """Where in the cache the files lie that pointers lead to."""
    return f"{paths.cache}/skills-{_name(paths, scope_id)[:8]}"


@contextlib.contextmanager
def current(paths: Paths, scope_id: str) -> Iterator[Snapshot]:
    def build(snapshot: Snapshot) -> None:
        from skills_manager.hub.routing import indexing

        indexing.rebuild(snapshot, scope_id)

    with contextlib.closing(Snapshot(f"{paths.cache}/routing-{_name(paths, scope_id)}.db", build)) as snapshot:
        yield snapshot
