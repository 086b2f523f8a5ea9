"""Draws the form that a kind of pack describes."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from skills_manager.gui.editor.fields import form_rows, line_box
from skills_manager.gui.editor.limits import Abilities, Unrestricted
from skills_manager.gui.editor.open_draft import OpenDraft
from skills_manager.gui.editor.row_table import RowTable
from skills_manager.gui.editor.secret_boxes import SecretBoxes
from skills_manager.gui.widgets import label
from skills_manager.hub.app.form_values import Box, Control, form
from skills_manager.hub.language import tr


class Choice(QComboBox):
    edited = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        for value, title in titles.items():
            self.addItem(tr(title), value)
        self.currentIndexChanged.connect(lambda _: self.edited.emit(self.text()))

    def text(self) -> str:
        return str(self.currentData())

    def setText(self, text: str) -> None:
        self.setCurrentIndex(self.findData(text))


Widget = QLineEdit | Choice | RowTable | Abilities | Unrestricted


def _widget_for(box: Box) -> Widget:
    match box.control:
        case Control.CHOICE:
            return Choice(box.choices)
        case Control.ROWS:
            return RowTable(box)
        case Control.ABILITIES:
            return Abilities(box.choices)
        case Control.EXCEPTIONS:
            return Unrestricted()
    return line_box(tr(box.hint))


class KindForm(QWidget):
    """The editor does not show one without boxes, such as a skill's."""

    edited = Signal(str, str)

    def __init__(self, open_draft: OpenDraft) -> None:
        super().__init__()
        self.open_draft, self.form = open_draft, form(open_draft.review.kind)
        self.boxes: dict[str, Widget] = {}
        self.secrets: SecretBoxes | None = None
        self.rows = form_rows(self)
        self.rows.setVerticalSpacing(10)
        for box in self.form.boxes:
            self._add(box)
        if self.form.note:
            self.rows.addRow(label(tr(self.form.note), "muted", wrap=True))

    def _add(self, box: Box) -> None:
        if box.control is Control.SECRETS:
            self.secrets = SecretBoxes()
            self.secrets.typed.connect(self.open_draft.type_secret)
            self.rows.addRow(label(tr(box.title), "muted"), self.secrets)
            return
        self.boxes[box.key] = widget = _widget_for(box)
        widget.setAccessibleName(tr(box.title))
        changed = widget.textChanged if isinstance(widget, QLineEdit) else widget.edited
        changed.connect(partial(self.edited.emit, box.key))
        if box.control is Control.CHOICE:
            changed.connect(lambda _: self._show_what_is_chosen())
        if box.title == self.form.title:  # the tab says it already
            self.rows.addRow(widget)
        else:
            self.rows.addRow(label(tr(box.title), "muted"), widget)

    def _show_what_is_chosen(self) -> None:
        for box in self.form.boxes:
            if box.only_with:
                choice, *values = box.only_with
                self.rows.setRowVisible(self.boxes[box.key], self.boxes[choice].text() in values)

    def show_draft(self) -> None:
        values, review = self.open_draft.draft.mine, self.open_draft.review
        preview = review.preview
        for key, box in self.boxes.items():
            if box.text() != values.get(key, ""):
                box.setText(values.get(key, ""))
                if isinstance(box, QLineEdit):
                    box.setCursorPosition(0)
            if isinstance(box, Unrestricted):
                if preview:
                    box.offer(preview.cannot_enforce)
                self.rows.setRowVisible(box, bool(preview.cannot_enforce if preview else box.isVisibleTo(self)))
        self._show_what_is_chosen()
        if self.secrets:
            if preview:  # else its variables are unknown, and the boxes stay
                self.secrets.show_states(review.secrets, self.open_draft.secrets)
            self.rows.setRowVisible(self.secrets, bool(self.secrets.boxes))

    def go_to(self, key: str, line: int) -> None:
        box = self.boxes[key]
        box.go_to(line) if isinstance(box, RowTable) else box.setFocus()
