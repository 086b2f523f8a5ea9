"""Finds the newest version of each pack at its source, wherever it has moved, and the new parts of plugins."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from typing import NamedTuple

from skills_manager.adapters import ids
from skills_manager.base.boundary import Boundary
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.hub.locked_copies import is_pinned
from skills_manager.hub.sources.arriving import upstream_name
from skills_manager.library import origin
from skills_manager.library.catalog import Stored
from skills_manager.library.offers.fetching import Fetched, Fetcher
from skills_manager.library.origin import Origin
from skills_manager.library.plugin_packs import plugins
from skills_manager.selection.scope import Scope
from skills_manager.settings.lock import Locked

Known = list[tuple[Stored, Origin]]


class Newest(NamedTuple):
    versions: dict[str, Fetched | Problem | None]
    """By `Stored.key`. None where the source no longer has it."""
    new_parts: list[tuple[Fetched, tuple[str, ...]]]
    """Each with the ids of its plugin's other parts."""


def plugin_of(stored: Stored, came: Origin) -> tuple[Origin, str] | None:
    """The marketplace and name of the plugin that a pack of the library belongs to."""
    return (came.listed_at, came.plugin) if came.plugin and stored.in_library else None


def origin_of(locked: Locked) -> Origin:
    return Origin(
        locked.source, locked.ref, locked.path, locked.commit, locked.hash, plugin=locked.plugin, renamed=locked.renamed
    )


def check_locked(came: Origin, scope: Scope) -> None:
    """Refuses an origin from the lock file that points at this machine's folders."""
    if not came.is_shared and scope.lock_file:
        came.check_inside(scope.boundary, scope.lock_file.path)


def look_up(fetcher: Fetcher, known: Known, boundary: Boundary) -> Newest:
    """A source that fails stops no other."""
    newest, by_plugin = Newest({}, []), defaultdict[tuple[Origin, str], Known](list)
    for stored, came in known:
        try:
            if plugin := plugin_of(stored, came):
                by_plugin[plugin].append((stored, came))
            else:
                newest.versions[stored.key] = _alone(fetcher, stored, came, boundary)
        except Problem as problem:
            newest.versions[stored.key] = problem
    for (marketplace, name), parts in by_plugin.items():
        try:
            _follow_plugin(fetcher, marketplace, name, parts, newest)
        except Problem as problem:
            newest.versions.update({stored.key: problem for stored, _ in parts})
    return newest


def _alone(fetcher: Fetcher, stored: Stored, came: Origin, boundary: Boundary) -> Fetched | None:
    if not stored.in_library and not (is_pinned(stored) and came.is_shared):
        came.check_inside(boundary, f"{stored.folder}/{origin.FILE}")
    return newest_of(fetcher, came, upstream_name(stored, came))


def newest_of(fetcher: Fetcher, came: Origin, name: str) -> Fetched | None:
    """A skill that has moved is found by its `name`."""
    found = plugins.at(fetcher, came)
    return found if found or plugins.is_part(came.path) else fetcher.moved(came, name)


def _follow_plugin(fetcher: Fetcher, marketplace: Origin, name: str, known: Known, newest: Newest) -> None:
    plugin = plugins.named(fetcher, marketplace.checked(), name)
    if not plugin or not plugin.parts:  # a whole plugin that is gone is likelier an accident than a wish
        message = tr("The plugin '{name}' is no longer at its source. Your copy stays.", name=name)
        raise Problem(message, path=marketplace.source)
    left = {part.origin.path: part for part in plugin.parts}
    found = {stored.key: left.pop(came.path, None) for stored, came in known}
    for stored, came in known:
        part = found[stored.key] or next((one for one in left.values() if _is_it_elsewhere(stored, came, one)), None)
        if part:
            left.pop(part.origin.path, None)
        # A part that can't be read now has not been removed.
        unreadable = (note for note in plugin.notes if came.path and f"{note.path}/".startswith(f"{came.path}/"))
        newest.versions[stored.key] = part or next(unreadable, None)
    siblings = tuple(stored.info.id for stored, _ in known if newest.versions[stored.key])
    newest.new_parts.extend((part, siblings) for part in left.values())


def _is_it_elsewhere(stored: Stored, came: Origin, part: Fetched) -> bool:
    """Whether a part of the same sort has the same name, in another folder."""
    if (stored.info.kind, plugins.is_part(came.path)) != (part.pack.kind, plugins.is_part(part.origin.path)):
        return False
    names = {
        ids.from_name(name)
        for name in (stored.info.typed, upstream_name(stored, came), posixpath.basename(came.path))
        if name
    }
    return posixpath.basename(came.path) == posixpath.basename(part.origin.path) or part.pack.id in names
