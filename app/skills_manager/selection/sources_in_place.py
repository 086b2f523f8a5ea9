"""Gives a scope the user's own files as packs."""

from __future__ import annotations

from dataclasses import replace

from skills_manager.base.checkouts import in_main_checkout
from skills_manager.library import originals
from skills_manager.library.in_place import InPlace, Taken
from skills_manager.selection.scope import Scope


def added_to(scope: Scope, cache_folder: str, *, also_to_be_copied: bool = False) -> Scope:
    """At user level, setup copies most originals into the library. Its preview takes those as they lie."""
    plain = replace(scope, in_place=None)
    search = originals.Search(scope.toolbox, scope.root, scope.boundary, scope.tools)
    found = search.found()
    not_copied = []
    if scope.is_user:
        claimed = {one.original.path for key in plain.reasons for one in scope.claims.get(key, ())}
        # Whatever shares its name with a source has to be known too, or a copy would be sent to its place.
        sources = {originals.stem(one.path) for one in found if originals.must_stay_a_source(one, search)}
        is_source = {one: originals.stem(one.path) in sources for one in found}
        not_copied = [one for one in found if not is_source[one] and one.path not in claimed]
        found = [one for one in found if is_source[one] or (also_to_be_copied and one.path not in claimed)]
    # A project's ids must be the same on every machine, so there the library has no say.
    others = scope.own if scope.own else scope.library
    taken = Taken(plain.reasons, {*others.packs, *others.broken})
    approved_as = "~" if scope.is_user else in_main_checkout(scope.id)
    in_place = InPlace(scope.id, approved_as, cache_folder, scope.toolbox, search, found, taken)
    in_place.not_copied = [] if also_to_be_copied else not_copied
    return replace(scope, in_place=in_place)
