"""Refusing edits to packs that are not ours to change: sources in place, and the copies that `skm install` fetched."""

from __future__ import annotations

from skills_manager.base.command_hints import command_hint
from skills_manager.base.language import tr
from skills_manager.base.paths import Paths, within
from skills_manager.base.problem import Problem
from skills_manager.hub.workspace import Workspace
from skills_manager.library.catalog import Stored


def is_pinned(stored: Stored) -> bool:
    """Whether it is the copy that `skm install` fetched, which has to keep the hash in the project's lock file."""
    return bool(stored.library) and within(stored.folder, Paths.current().state)


def editable(workspace: Workspace, name: str, scope_id: str | None) -> Stored:
    """Finds a pack, and raises a Problem if it is a locked copy or a source in place."""
    stored = workspace.find(name, scope_id)
    refuse_pinned(stored)
    return stored


def refuse_in_place(stored: Stored) -> None:
    if stored.in_place:
        fix = command_hint(
            f"`skm edit {stored.info.id}` opens it, and `skm disable {stored.info.id}` stops passing it on.",
            in_app=tr("Open it in your own editor, or switch it off to stop passing it on."),
        )
        raise Problem(tr("This is your own file, which we never change."), path=stored.folder, fix=fix)


def refuse_pinned(stored: Stored) -> None:
    refuse_in_place(stored)
    if is_pinned(stored):
        fix = command_hint(
            f"Run `skm project copy {stored.info.id}`, and change the project's copy.",
            in_app=tr("Copy it into the project, and change the project's copy."),
        )
        raise Problem(tr("This is the version that the project's lock file names, so it can't be changed."), fix=fix)
