"""A plugin in the library: a set of the packs whose origins name it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from skills_manager.adapters import ids
from skills_manager.hub.scopes.toggles import save_sets
from skills_manager.hub.workspace import Workspace
from skills_manager.sync.writer import Writer


def _names(plugin: str) -> tuple[str, str]:
    """The second is for where a pack, or a set of the user's, has the first."""
    return ids.from_name(plugin), ids.from_name(f"{plugin}-plugin")


def holding(workspace: Workspace, plugin: str, packs: Collection[str]) -> str:
    """The plugin's set, which has some of its `packs`. '' if the user has deleted it."""
    return next((name for name in _names(plugin) if set(packs) & set(workspace.sets.members.get(name, ()))), "")


def make(workspace: Workspace, run: Writer, plugin: str, packs: Sequence[str]) -> str:
    """Puts these packs into the plugin's set, which is created if need be. Returns its name."""
    plain, with_suffix = _names(plugin)
    is_taken = plain in {*workspace.library.packs, *workspace.library.broken} or workspace.sets.members.get(plain)
    name = holding(workspace, plugin, packs) or (with_suffix if is_taken else plain)
    add_to(workspace, run, name, packs)
    return name


def add_to(workspace: Workspace, run: Writer, name: str, packs: Sequence[str]) -> None:
    """Every scope that has the set on follows."""
    before = workspace.sets.members.get(name)
    members = list(dict.fromkeys([*(before or ()), *packs]))
    if tuple(members) != before:
        save_sets(workspace, run, {name: members})
