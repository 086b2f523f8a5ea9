"""What `skm compress` would propose, remembered between overviews because working it out is slow."""

from __future__ import annotations

from collections.abc import Sequence

from skills_manager.base import cache
from skills_manager.base.paths import Paths
from skills_manager.library.catalog import Stored

LIMIT = 250
Texts = tuple[str, str]
"""A description and a summary."""


def proposed(paths: Paths, packs: Sequence[Stored]) -> dict[str, Texts]:
    """By id, for the packs that would get a proposal."""
    long = {f"{one.info.id} {one.info.digest}": one for one in packs if len(one.info.description.strip()) > LIMIT}
    path = f"{paths.cache}/short-descriptions-1"
    known = (cache.load(path, dict[str, Texts | None]) if long else None) or {}
    if new := long.keys() - known.keys():
        from skills_manager.hub.packs import compression  # slow to import

        for key in new:
            proposal = compression.offline(long[key])
            known[key] = (proposal.description, proposal.summary) if proposal else None
        cache.save(path, known)
    return {stored.info.id: texts for key, stored in long.items() if (texts := known[key])}
