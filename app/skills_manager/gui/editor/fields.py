"""The form for a pack's settings. Every value is the text that was typed."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from skills_manager.gui.editor.markdown import TextBox
from skills_manager.gui.labels import LOADS
from skills_manager.gui.widgets import label
from skills_manager.hub.app.form_values import form
from skills_manager.hub.language import later, tr

_DETAILS = {
    "name": later("Name"),
    "description": later("Description"),
    "summary": later("Short description"),
    "triggers": later("Phrases that call it up"),
    "tags": later("Tags"),
    "version": later("Version"),
    "author": later("Author"),
    "load": later("Loads"),
    "typed": later("Name that I type"),
    "priority": later("Priority"),
    "tools": later("Only for these tools"),
    "globs": later("Only for these files"),
    "network": later("Network"),
    "compliance": later("What it may fetch"),
}
_BODIES = {"instructions": later("Instructions"), "constraints": later("Hard rules")}
_HINTS = {
    "description": later("Use when… Produces…"),
    "summary": later("Default: the start of the description"),
    "triggers": later("Phrases, with commas between them"),
    "tags": later("Such as: web, api: 2"),
    "typed": later("The pack's name, or such as: backend:new"),
    "priority": later("0. Where packs compete, the higher number wins"),
    "tools": later("All, or such as: claude-code, codex"),
    "globs": later("All files, or such as: **/*.py"),
    "compliance": later("In your own words, such as: only our own sites"),
}
Box = QLineEdit | TextBox | QComboBox | QCheckBox


def title_of(part: str, kind: str) -> str:
    """Of any part of the editor for a pack of this kind."""
    return tr((_DETAILS | _BODIES | {box.key: box.title for box in form(kind).boxes})[part])


def line_box(hint: str) -> QLineEdit:
    line = QLineEdit()
    line.setMaxLength(1 << 20)
    line.setPlaceholderText(hint)
    return line


def form_rows(parent: QWidget) -> QFormLayout:
    rows = QFormLayout(parent)
    rows.setContentsMargins(0, 12, 6, 0)
    rows.setHorizontalSpacing(14)
    rows.setVerticalSpacing(6)
    rows.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
    rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return rows


class FieldForm(QWidget):
    edited = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, Box] = {}
        self._rows = form_rows(self)
        for key in _DETAILS:
            self.boxes[key] = box = self._box(key)
            box.setAccessibleName(tr(_DETAILS[key]))
            title = label(tr(_DETAILS[key]), "muted")
            title.setToolTip(tr("Saved as `{key}`", key=key))
            title.setFixedHeight(min(box.sizeHint().height(), self.boxes["name"].sizeHint().height()))
            self._rows.addRow(title, box)

    def _box(self, key: str) -> Box:
        edited, hint = partial(self.edited.emit, key), tr(_HINTS.get(key, ""))
        if key == "description":
            text = TextBox("", hint)
            text.setFixedHeight(70)
            text.textChanged.connect(lambda: edited(text.text()))
            return text
        if key == "load":
            choice = QComboBox()
            for value, title in {"": later("As is usual for its folder"), **LOADS}.items():
                choice.addItem(tr(title), value)
            choice.activated.connect(lambda _: edited(choice.currentData()))
            return choice
        if key == "network":
            flag = QCheckBox(tr("It uses the network"))
            flag.toggled.connect(lambda on: edited("true" if on else ""))
            return flag
        line = line_box(hint)
        line.textChanged.connect(edited)
        return line

    def show_values(self, values: dict[str, str]) -> None:
        for key, box in self.boxes.items():
            self._rows.setRowVisible(box, key in values)
            value = values.get(key, "")
            if isinstance(box, QComboBox):
                box.setCurrentIndex(box.findData(value))
            elif isinstance(box, QCheckBox):
                box.setChecked(bool(value))
            elif box.text() != value:
                box.setText(value)
                if isinstance(box, QLineEdit):
                    box.setCursorPosition(0)
