"""A plugin in the library: a set of the packs whose origins name it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from skills_manager.adapters import ids
from skills_manager.hub.scopes.toggles import log_switches
from skills_manager.hub.workspace import Workspace
from skills_manager.sync import writer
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
    change(workspace, run, name, add=packs)
    return name


def change(workspace: Workspace, run: Writer, name: str, add: Sequence[str] = (), remove: Collection[str] = ()) -> None:
    """Every scope that has the set on follows."""
    sets, before = workspace.sets, {scope.id: set(scope.on.reasons) for scope in workspace.readable_scopes()}
    members = [key for key in dict.fromkeys([*sets.members.get(name, ()), *add]) if key not in remove]
    if tuple(members) != sets.members.get(name):
        run.must(writer.edit(sets.path, sets.text, sets.with_members({name: members})))
        log_switches(workspace, run, before)
