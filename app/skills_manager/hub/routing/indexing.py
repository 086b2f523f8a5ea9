"""Building a scope's routing snapshot from its packs."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import partial

from skills_manager.adapters.pack import MANUAL, PackInfo
from skills_manager.adapters.pack_source import INSTRUCTIONS, SKILL_MD
from skills_manager.delivery import identity
from skills_manager.hub.workspace import Workspace
from skills_manager.routing import index
from skills_manager.routing.index import Doc
from skills_manager.routing.reply import Card
from skills_manager.routing.snapshot import Snapshot
from skills_manager.selection.scope import Chosen, Scope
from skills_manager.settings.files import tool_id


def doc(info: PackInfo, body: Callable[[], str]) -> Doc:
    """A pack as a document for the search index."""
    return Doc(info.id, info.digest, info.name, info.description, info.triggers, tuple(info.tags), body)


def rebuild(snapshot: Snapshot, scope_id: str) -> None:
    since = time.time_ns()
    with Workspace.reading() as workspace:
        scope = workspace.scope(scope_id)
        packs = {key: chosen for key, chosen in scope.available.items() if chosen.load != MANUAL}
        snapshot.index.update(
            doc(chosen.stored.info, partial(_instructions, scope, chosen)) for chosen in packs.values()
        )
        cards = {key: (_mark(scope, chosen), partial(_card, scope, chosen)) for key, chosen in packs.items()}
        settings = {
            "budget": scope.budget,
            "semantic": workspace.config.semantic_fallback,
            "model": workspace.config.semantic_model,
        }
        settings["tools"] = [*scope.tools, *(scope.user.tools if scope.user else ())]
        settings["always"] = [key for key, chosen in packs.items() if chosen.load == "always"]
        snapshot.store(cards, settings, _inputs(workspace, scope), since)


def _generated(scope: Scope, chosen: Chosen) -> str:
    return identity.facts(scope, ()) if chosen.stored.info.generate else ""


def _instructions(scope: Scope, chosen: Chosen) -> str:
    return _generated(scope, chosen) + chosen.stored.pack.instructions


def _mark(scope: Scope, chosen: Chosen) -> str:
    """A text that changes whenever the pack's card would."""
    info = chosen.stored.info
    standing = chosen.load, info.id in scope.core, scope.rivalry.beaten.get(info.id)
    return repr((info.digest, chosen.stored.folder, *standing, _generated(scope, chosen)))


def _card(scope: Scope, chosen: Chosen) -> Card:
    stored, info = chosen.stored, chosen.stored.info
    texts = info.id, info.name, info.summary, _instructions(scope, chosen), info.constraints
    file, folder = stored.own_files.get(SKILL_MD) or stored.own_files[INSTRUCTIONS], stored.folder if info.files else ""
    tools, beaten = list(map(tool_id, info.tools)), scope.rivalry.beaten.get(info.id, ())
    return Card(*texts, file, folder, chosen.load == "always", info.id in scope.core, info.priority, tools, beaten)


def _inputs(workspace: Workspace, scope: Scope) -> list[str]:
    """The paths whose change makes the snapshot stale.

    Folders are listed to notice files that come or go, and our own code to notice an upgrade.
    """
    paths = workspace.paths
    inputs = {paths.config, paths.sets, paths.stop_flag, paths.trust, paths.tools, scope.file.path}
    inputs |= {__file__, os.path.dirname(index.__file__)}
    inputs |= {file.path for file in (scope.personal, scope.lock_file) if file}
    for catalog in scope.catalogs:
        inputs |= {catalog.root, *catalog.groups}
        for listing in catalog.listings:
            inputs.add(listing.folder)
            for name in listing.signatures:
                inputs |= {f"{listing.folder}/{name}", os.path.dirname(f"{listing.folder}/{name}")}
    return sorted(inputs)
