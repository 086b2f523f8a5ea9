"""The packs and their switches as the app last showed them, so that its list is there before the library is read."""

from __future__ import annotations

import os

from msgspec import Struct

from skills_manager.base import cache
from skills_manager.base.paths import Paths
from skills_manager.hub.views import Overview, PackView, ScopeReport, ScopeView, SetView


class _Glance(Struct):
    packs: list[PackView]
    sets: dict[str, SetView]
    on: dict[str, dict[str, str]]
    own_packs: dict[str, list[PackView]]


def _path() -> str:
    paths = Paths.current()
    return f"{paths.cache}/glance-{paths.mark}"


def remember(found: Overview) -> None:
    on = {key: scope.on for key, scope in found.scopes.items()}
    glance = _Glance(found.packs, found.sets, on, {key: scope.own_packs for key, scope in found.scopes.items()})
    if glance != cache.load(_path(), _Glance):
        cache.save(_path(), glance)


def recall() -> Overview | None:
    glance = cache.load(_path(), _Glance)
    if not glance or not glance.packs or not os.path.isdir(Paths.current().skills):
        return None
    scopes = {key: ScopeView(ScopeReport(key), on, own_packs=glance.own_packs[key]) for key, on in glance.on.items()}
    return Overview(glance.packs, scopes, glance.sets, planned=False)
