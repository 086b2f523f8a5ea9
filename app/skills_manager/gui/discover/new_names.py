"""A box for each pack whose name is taken, with the id that it would get."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit

from skills_manager.gui.widgets import label
from skills_manager.hub.language import tr
from skills_manager.hub.sources.offers import Proposal


class NewNames(QFrame):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QLineEdit] = {}
        """By the pack's path in its source."""
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self.hide()

    @property
    def ids(self) -> dict[str, str]:
        return {path: box.text().strip() for path, box in self.boxes.items() if box.text().strip()}

    def clear(self) -> None:
        while self._form.rowCount():
            self._form.removeRow(0)
        self.boxes = {}
        self.hide()

    def show_proposal(self, proposal: Proposal) -> None:
        """A box that is there stays as it is, since the user may be typing in it."""
        refused = {problem.path for problem in proposal.problems}
        for one in proposal.offers:
            is_taken = one.path in refused or (one.id != one.name and not one.installed)
            if is_taken and one.path not in self.boxes:
                question = tr("'{name}' is taken. Add it as", name=one.name)
                box = self.boxes[one.path] = QLineEdit(one.id)
                box.setAccessibleName(question)
                box.textEdited.connect(lambda _: self.edited.emit())
                self._form.addRow(label(question, "warning"), box)
            elif one.path in self.boxes:
                self.boxes[one.path].setPlaceholderText(one.id)
        self.setVisible(bool(self.boxes))
