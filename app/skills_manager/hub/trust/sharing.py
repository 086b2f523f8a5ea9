"""Showing a server or hook from a private file before it goes to a project, an export or the library's remote.

Each way out holds back what `Holds.is_unseen` names. A face shows the `Unseen` text, and calls `confirm` on a yes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skills_manager.adapters import ids
from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.base.paths import USER
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode_saved
from skills_manager.hub.workspace import Workspace
from skills_manager.library.catalog import Stored
from skills_manager.library.files.pack_files import PackFile
from skills_manager.selection import audiences
from skills_manager.selection.audiences import Audience
from skills_manager.selection.scope import Scope
from skills_manager.sync.records import Toggle
from skills_manager.sync.writer import Writer


class Unseen(NamedTuple):
    """A pack that waits for the user's OK to go to one audience."""

    id: str
    audience: Audience
    text: str
    """Each file that would go, under its name. Nothing is masked or cut."""
    mark: str
    """The OK holds for this `PackInfo.acts` alone."""
    scope: str


def unseen(stored: Stored, audience: Audience, scope_id: str = USER) -> Unseen:
    files = sorted(stored.source.shared_files().items(), key=lambda item: item[1].size)
    text = "\n\n".join(f"==> {name} <==\n{_text_of(name, file)}" for name, file in files)
    return Unseen(stored.info.id, audience, text, stored.info.acts, scope_id)


def _text_of(name: str, file: PackFile) -> str:
    data = atomic.as_bytes(file.content)
    try:
        text = decode_saved(data, name)
    except Problem:
        if b"\0" in data:
            return tr("({n:,} bytes that are not text)", n=file.size)
        text = data.decode(errors="backslashreplace")
    return text.replace("\r\n", "\n").rstrip("\n")


def among(scope: Scope, packs: Iterable[Stored], audience: Audience) -> list[Unseen]:
    return [
        unseen(stored, audience, scope.id) for stored in dict.fromkeys(packs) if scope.holds.is_unseen(stored, audience)
    ]


def waiting_in(scope: Scope, keys: Iterable[str]) -> list[Unseen]:
    """Those of these packs that are on in a project, and held back from it."""
    packs = (scope.packs[key] for key in keys if key in scope.holds.unseen)
    return [unseen(stored, audiences.project(scope.root), scope.id) for stored in packs]


def waiting(scope_id: str | None, names: Sequence[str] | None = None) -> list[Unseen]:
    """What is held back from a project, or with None from any. `names` narrow that to some packs and sets."""
    with Workspace.reading() as workspace:
        found: list[Unseen] = []
        for scope in workspace.readable_scopes(scope_id):
            if scope.holds.unseen:
                found += waiting_in(scope, scope.holds.unseen if names is None else _named(scope, names))
        # The worktrees of a repository are asked about once.
        return list({(item.id, item.audience.key, item.mark): item for item in reversed(found)}.values())[::-1]


def _named(scope: Scope, names: Sequence[str]) -> list[str]:
    wanted = {ids.from_name(name) for name in names}
    wanted |= {key for name in wanted for key in scope.on.set_members(name)}
    return [
        key for key in scope.holds.unseen if not wanted.isdisjoint((key, ids.from_name(scope.packs[key].info.name)))
    ]


def confirm(shown: Sequence[Unseen], *, follows: int = 0) -> None:
    """Records the user's OK. `follows` is the run that raised the question, so that one undo takes back both."""
    with Workspace.writing("approve") as (workspace, run):
        run.run.follows = follows
        grant(workspace, run, shown)


def grant(workspace: Workspace, run: Writer, shown: Sequence[Unseen]) -> None:
    """Like `confirm`, within a run that is already open."""
    for item in shown:
        marks = workspace.trust.shared.setdefault(item.audience.key, [])
        if item.mark not in marks:
            marks.append(item.mark)
        run.run.toggles.append(Toggle(item.scope, "approved", item.id))
    workspace.save_trust(run)
