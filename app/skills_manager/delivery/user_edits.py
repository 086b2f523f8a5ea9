"""What the watcher may write in a git checkout: the output of packs that the user changed, and nothing else.

After a checkout, a stash or a pull, the committed output may well differ from what this machine would write. That is
for the user to settle with `skm sync`. So each look notes what every pack's output should be, and the next writes only
where that has changed for a reason other than git.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection

import msgspec
from msgspec import Struct, field

from skills_manager.base import merge_markers, working_tree
from skills_manager.base.checkouts import Checkout
from skills_manager.base.paths import read_text, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest
from skills_manager.selection.scope import Scope
from skills_manager.sync.plan import Wanted
from skills_manager.sync.state import State

LOCK = "lock.file"
"""Stands for the lock file among the ids of packs."""
_SHORT = 8


class Look(Struct):
    """What a project's output should be at one moment, as short digests."""

    outputs: dict[str, str] = field(default_factory=dict)
    """Of each pack's output."""
    library: dict[str, str] = field(default_factory=dict)
    """Of each pack that lies where this checkout's git can't change it."""
    sources: dict[str, str] = field(default_factory=dict)
    """Of each file in the checkout that the output depends on, by its path."""


def take_look(scope: Scope, wanted: list[Wanted], checkout: Checkout) -> Look:
    look, items = Look(), defaultdict[str, list[str]](list)
    for item in wanted:
        # Not a folder's recipe, which changes with each release of ours.
        items[item.id] += [item.path, item.source, "" if item.kind == "folder" else item.recipe]
    for key, chosen in scope.chosen.items():  # a routed pack has no output, but is in the lock file
        items[key] += [chosen.stored.info.digest, chosen.stored.info.privacy]
    items[LOCK] = [scope.file.text or "", str(scope.budget), *scope.reasons]
    look.outputs = {pack: _short("\0".join(parts)) for pack, parts in items.items()}

    digests = {stored.folder: stored.info.digest for catalog in scope.catalogs for stored in catalog.packs.values()}
    linked_in = [listing for listing in scope.library.listings if listing.link and within(listing.link, checkout.top)]
    for listing in (*(scope.own.listings if scope.own else ()), *linked_in):
        files = (f"{listing.link or listing.folder}/{name}" for name in listing.signatures)
        look.sources |= dict.fromkeys(files, digests.get(listing.folder, "broken")[:_SHORT])
    look.sources[scope.file.path] = _short(scope.file.text or "")
    if scope.lock_file:
        look.sources[scope.lock_file.path] = digest(scope.lock_file.data or b"")[:_SHORT]

    for key, chosen in scope.available.items():
        if not chosen.stored.library and chosen.stored.listing not in linked_in:
            look.library[key] = chosen.stored.info.digest[:_SHORT]
    return look


def _short(text: str) -> str:
    return digest(text.encode(errors="replace"))[:_SHORT]


def last_look(state: State, project: str) -> Look | None:
    stored = state.fact(f"look {project}")
    return msgspec.json.decode(stored, type=Look) if stored else None


def look_before(now: Look, edited: set[str]) -> Look:
    """Stands in for a last look, in a project that has had none."""
    return Look({pack: mark for pack, mark in now.outputs.items() if pack not in edited}, now.library, now.sources)


def remember(state: State, project: str, look: Look | None, unfinished: Collection[str] = ()) -> None:
    """The `unfinished` packs keep what the last look had for them, and so stay due. None forgets the project."""
    if look and unfinished and (last := last_look(state, project)):
        for now, then in ((look.outputs, last.outputs), (look.library, last.library)):
            now.update({pack: then.get(pack, "") for pack in unfinished if pack in now or pack in then})
    state.set_fact(f"look {project}", msgspec.json.encode(look).decode() if look else "")


def _differing(one: dict[str, str], other: dict[str, str]) -> set[str]:
    return {key for key in one.keys() | other.keys() if one.get(key) != other.get(key)}


def packs_due(last: Look, now: Look, scope: Scope, checkout: Checkout) -> set[str]:
    changed = _differing(last.sources, now.sources)
    if changed and _were_moved_by_git(changed, checkout):
        due = _differing(last.library, now.library) & last.library.keys() & now.library.keys()
    else:
        due = _differing(last.outputs, now.outputs)
    # The lock file, our pointers and our lists of ignored files belong to no pack, and go along with those that do.
    others = {key for key in (*last.outputs, *now.outputs) if "." in key}
    if due & {*scope.reasons, *scope.lock.packs}:
        return due | others
    return due and due | {key for key in others if key.startswith("personal.")}


def _were_moved_by_git(paths: set[str], checkout: Checkout) -> bool:
    """Git worked here after these files last changed, and holds their very content."""
    git_worked = checkout.last_moved()
    if any(_time_of_change(path) > git_worked for path in paths):
        return False
    return working_tree.has_content_of(checkout.top, [p for p in paths if os.path.isfile(p) and not _has_markers(p)])


def _time_of_change(path: str) -> int:
    while not os.path.lexists(path):  # a removal shows in the time of the folder above
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime_ns


def _has_markers(path: str) -> bool:
    try:
        return merge_markers.has_any(read_text(path) or "")
    except Problem:
        return False
