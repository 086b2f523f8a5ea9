"""The controls of the Settings page. Each shows a value as text, and signals what the user entered."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QWidget

from skills_manager.gui.layouts import column, row
from skills_manager.gui.widgets import Remark, label

Save = Callable[[str], object]
_CONTROL_WIDTH = 300


class Choice(QComboBox):
    def __init__(self, choices: dict[str, str], save: Save) -> None:
        super().__init__()
        for value, text in choices.items():
            self.addItem(text, value)
        self.setCurrentIndex(-1)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda _: save(self.currentData()))

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the page past it must not change a setting."""
        event.ignore()


class Text(QLineEdit):
    def __init__(self, example: str, save: Save) -> None:
        super().__init__()
        self._save = save
        self.setPlaceholderText(example)
        self.editingFinished.connect(self._finish)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._save(self.text())

    def show_value(self, value: str) -> None:
        if not self.isModified() and value != self.text():
            self.setText(value)
            self.setCursorPosition(0)


class Field(QFrame):
    """A control with its name, what it does, and why its value was refused."""

    def __init__(self, title: str, hint: str, control: QWidget) -> None:
        super().__init__()
        self.control, self._hint = control, hint
        self.refusal, explanation = Remark(), label(hint, "muted", wrap=True)
        control.setAccessibleName(title)
        control.setFixedWidth(_CONTROL_WIDTH)
        words = column(label(title, wrap=True), explanation, gap=2)
        line = row(words, control, gap=24, grows=words)
        self.setLayout(column(line, self.refusal, gap=4))
        explanation.setVisible(bool(hint))
        self.refuse("")

    def refuse(self, reason: str) -> None:
        self.refusal.setText(reason)
        self.control.setAccessibleDescription(reason or self._hint)

    def show_value(self, value: str) -> None:
        """Text that was refused stays in the box, so that the user can correct it."""
        if isinstance(self.control, Choice) or (isinstance(self.control, Text) and not self.refusal.text()):
            self.control.show_value(value)
