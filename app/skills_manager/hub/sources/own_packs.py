"""What a search needs of the library and the settings. It is cached, and built again only when one of them changes."""

from __future__ import annotations

import contextlib
import os
import time
from collections import Counter

from msgspec import Struct

from skills_manager.base import cache
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.hub.sources import fetched_sources
from skills_manager.hub.sources.results import Result
from skills_manager.routing import inputs
from skills_manager.routing.words import spell_out, terms

_MOST_COMPARED = 3


class OwnPack(Struct, array_like=True, gc=False):
    id: str
    description: str


class Own(Struct):
    sources: list[str]
    model: str | None
    """None if it is off, and '' for the default one."""
    packs: list[OwnPack] = []
    ids: dict[str, str] = {}
    """The ids of packs and sets, by each `_key` and content hash that a result may have."""
    by_word: dict[str, list[int]] = {}
    """Positions in `packs`."""
    inputs: list[bytes] = []
    signature: int = 0

    def mark(self, result: Result) -> None:
        """Fills in whether the user has it, or else which pack of theirs does the same job."""
        sort = "plugin" if result.kind == "plugin" else "path" if result.is_read else "name"
        key = _key(result.source, sort, result.path if sort == "path" else result.name)
        result.installed = self.ids.get(key) or self.ids.get(result.hash, "")
        if not result.installed and result.kind in ("skill", "command", "subagent"):
            result.overlaps = self._overlapping(result)

    def _overlapping(self, result: Result) -> str:
        words = _words(result.name, result.description)
        shared = Counter(number for word in words for number in self.by_word.get(word, ()))
        likely = [self.packs[number] for number, count in shared.most_common(_MOST_COMPARED) if count >= 2]
        likely += [pack for pack in self.packs if pack.id == result.name]
        if not likely:
            return ""
        from skills_manager.health import overlap

        items = [overlap.Item(pack.id, pack.id, "", pack.description, "") for pack in likely]
        pairs = overlap.find([*items, overlap.Item("", result.name, "", result.description, "")])
        return next((pair.first for pair in pairs if not pair.second), "")


def current(paths: Paths) -> Own:
    path = f"{fetched_sources.top(paths)}/own"
    own = cache.load(path, Own)
    if not own or own.signature != inputs.signature(own.inputs):
        started, own = time.time_ns(), _read()
        own.signature = inputs.signature(own.inputs)
        if own.signature == inputs.signature(own.inputs, started):
            cache.save(path, own)
    return own


def _key(source: str, sort: str, name: str) -> str:
    return f"{source.rstrip('/').removesuffix('.git')}\n{sort}\n{name}"


def _words(name: str, description: str) -> set[str]:
    """Cut short, so that the forms of a word count as one."""
    return {word[:5] for word in terms(f"{spell_out(name)} {description[:1500]}")}


def _read() -> Own:
    from skills_manager.adapters import ids
    from skills_manager.hub.workspace import Workspace
    from skills_manager.library import origin
    from skills_manager.settings.sources import Sources

    with Workspace.reading() as workspace:
        config, library, sources = workspace.config, workspace.library, Sources(workspace.paths.root)
        own = Own(sources.addresses, config.semantic_model if config.semantic_fallback else None)
        read = {config.path, sources.path, library.root, *library.groups, *(pack.folder for pack in library.listings)}
        for key, stored in library.packs.items():
            read.update(stored.own_files.values())
            for word in _words(key, stored.info.description):
                own.by_word.setdefault(word, []).append(len(own.packs))
            own.packs.append(OwnPack(key, stored.info.description))
            own.ids[stored.info.content] = key
            with contextlib.suppress(Problem):  # `update` reports a damaged note
                if stored.listing.has_origin and (came := origin.of(stored.folder)):
                    read.add(f"{stored.folder}/{origin.FILE}")
                    own.ids[_key(came.source, "path", came.path)] = key
                    own.ids[_key(came.source, "name", stored.info.skill_name or key)] = key
                    if came.plugin:
                        own.ids[_key(came.listed_at.source, "plugin", came.plugin)] = ids.from_name(came.plugin)
    own.inputs = list(map(os.fsencode, read))
    return own
