"""The step that imports the skills that the user's tools already hold."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QCheckBox

from skills_manager.gui.guide.step import Choices
from skills_manager.gui.guide.switch_list import SwitchListStep
from skills_manager.gui.rows import Row
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import column
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.packs import library_packs
from skills_manager.hub.setup import importing
from skills_manager.hub.types import shown


class ImportStep(SwitchListStep):
    NAME, TITLE = later("Skills"), later("Bring in what you have")
    TEXT = later("These are copied into your library. The originals stay as they are.")

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        self.starter = QCheckBox(tr("Add the starter packs"))
        self.starter.setChecked(not session.overview.packs)
        self.setLayout(column(self.summary, self.list, self.starter))

    def enter(self) -> None:
        self.show_rows(tr("Looking…"), {})
        self.read(partial(importing.preview, importing.Request()), self._show)

    def _show(self, found: importing.Imported) -> None:
        rows = {one.id: Row(one.id, one.summary, shown(one.source), on=True) for one in found.imported}
        summary = tr_count(len(rows), "Found {n} skill in your tools.", "Found {n} skills in your tools.")
        rows |= {one.source: Row(shown(one.source), one.reason, pill=(tr("Problem"), "bad")) for one in found.failed}
        self.show_rows(summary if rows else tr("Your tools hold nothing new to import."), rows)

    def carry_out(self) -> None:
        session = self.session

        def done(result: importing.Imported) -> None:
            if result.failed:
                session.said.emit("\n".join(one.reason for one in result.failed[:4]), True, 0)

        # The import goes first: a starter pack must not take an id that the preview promised.
        if any(self._describe(key).on for key in self.rows):
            session.change(partial(importing.bring_in, importing.Request(leave_out=self.switched(False))), done)
        if self.starter.isChecked():
            session.change(partial(library_packs.init, starter=True))
