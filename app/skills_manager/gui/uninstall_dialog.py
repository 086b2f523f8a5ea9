"""Confirms the removal of every delivered file, and afterwards lists what had to stay."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.layouts import Item
from skills_manager.gui.session import Session
from skills_manager.gui.text_and_tables import text_view
from skills_manager.gui.widgets import label
from skills_manager.hub.language import tr
from skills_manager.hub.setup import uninstalling
from skills_manager.hub.setup.uninstalling import Removal
from skills_manager.hub.types import shown


def ask(parent: QWidget, session: Session) -> None:
    def confirm(removal: Removal) -> None:
        summary = tr("Your library and your projects' settings stay. You can undo this.")
        items: list[Item] = [label(summary if removal.paths else tr("There is nothing to remove."), wrap=True)]
        items += _listed(tr("To be removed, or to lose our part"), [shown(path) for path in removal.paths])
        dialog = Dialog(
            parent,
            tr("Remove all that was delivered"),
            [*items, *_what_stays(removal)],
            tr("Remove") if removal.paths else "",
            640,
        )
        dialog.confirm.setDefault(False)  # Enter alone must not do it
        dialog.ask(lambda: session.fetch(uninstalling.uninstall, report))

    def report(removal: Removal) -> None:
        text = tr("Removed what was delivered. It stays away until you sync.")
        session.said.emit(text, bool(removal.left), removal.run)
        if items := _what_stays(removal):
            Dialog(parent, tr("Before you uninstall"), items, width=640).open()

    session.read(uninstalling.preview, confirm)


def _what_stays(removal: Removal) -> list[Item]:
    left = _listed(tr("Left as it is"), [f"{shown(problem.path)}: {problem.message}" for problem in removal.left])
    return left + _listed(tr("Switched off, so their originals stay away"), removal.switched_off)


def _listed(title: str, lines: list[str]) -> list[Item]:
    if not lines:
        return []
    view = text_view(title)
    view.setPlainText("\n".join(lines))
    view.setMaximumHeight(130)
    return [label(f"{title} · {len(lines):,}", "strong"), view]
