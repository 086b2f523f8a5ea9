"""Edits that an agent or the user made to a delivered pack, and "Keep this edit everywhere" for them."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.labels import trouble
from skills_manager.gui.session import Session
from skills_manager.gui.side_by_side import SideBySide
from skills_manager.gui.widgets import label
from skills_manager.hub.app import told_changes
from skills_manager.hub.app.told_changes import Told
from skills_manager.hub.language import tr
from skills_manager.hub.sync import conflicts, diffs
from skills_manager.hub.types import Conflict, shown
from skills_manager.hub.views import Overview


class OutsideEdit(NamedTuple):
    """One delivered copy of a pack, with each of its files that differs."""

    scope_id: str
    files: list[Conflict]

    @property
    def pack(self) -> str:
        return self.files[0].pack

    @property
    def place(self) -> str:
        """The one file, or else the skill's folder."""
        first = self.files[0]
        return first.handle if len(self.files) == 1 else first.path.removesuffix(f"/{first.file}")


def outside_edits(overview: Overview) -> list[OutsideEdit]:
    """Those that can be taken into their pack. A pack in place is the user's own file, which we never change."""
    copies: dict[tuple[str, str], list[Conflict]] = {}
    for scope_id, conflict in overview.conflicts:
        copies.setdefault((scope_id, conflict.key), []).append(conflict)
    ours = {
        scope_id: {view.info.id for view in overview.packs_in(scope_id) if not view.in_place}
        for scope_id in {scope_id for scope_id, _ in copies}
    }
    return [
        OutsideEdit(scope_id, files)
        for (scope_id, _), files in copies.items()
        if all(one.cause == "edited" and one.theirs is not None and one.pack in ours[scope_id] for one in files)
    ]


def keep_everywhere(session: Session, edit: OutsideEdit) -> None:
    def done(told: Told[conflicts.Resolved]) -> None:
        failure = trouble(told.result.problems[:3])
        session.said.emit(failure or tr("Kept the edit of {pack} everywhere.", pack=edit.pack), bool(failure), told.run)

    seen = edit.files[0] if len(edit.files) == 1 else None
    adopt = partial(conflicts.resolve, edit.place, "adopt", scope_id=edit.scope_id, seen=seen)
    session.change(partial(told_changes.make, adopt), done)


def ask_to_keep(parent: QWidget, session: Session, edit: OutsideEdit) -> None:
    """Shows the difference, even while `parent` is hidden."""
    sides, found = SideBySide(tr("Before"), tr("After the edit")), [diffs.of_conflict(one) for one in edit.files]
    headings = [f"── {one.file} ──\n" if len(found) > 1 else "" for one in edit.files]
    sides.show_texts(
        "".join(heading + diff.new for heading, diff in zip(headings, found, strict=True)),
        "".join(heading + diff.old for heading, diff in zip(headings, found, strict=True)),
    )
    note = tr("Keeping it changes the pack, so that every tool and project gets it. You can undo that.")
    items = [label(shown(edit.place), "muted", wrap=True), sides, label(note, wrap=True)]
    dialog = Dialog(parent, tr("{pack} was edited", pack=edit.pack), [*items], tr("Keep this edit everywhere"), 720)
    dialog.accepted.connect(partial(keep_everywhere, session, edit))
    dialog.resize(900, 480)
    dialog.show()
    dialog.activateWindow()
    dialog.confirm.setFocus()
