"""Find (Ctrl+F): a line under a text, which selects each match in turn."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextDocument
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from skills_manager.gui.layouts import row
from skills_manager.gui.widgets import button, label
from skills_manager.hub.language import tr


class FindBar(QWidget):
    """`text_to_search` gives the box to look in, and brings it into view. It is None where there is no text."""

    def __init__(self, window: QWidget, text_to_search: Callable[[], QPlainTextEdit | None]) -> None:
        super().__init__(window)
        self._text_to_search = text_to_search
        self.words, self.outcome = QLineEdit(), label(role="muted")
        self.words.setAccessibleName(tr("Find in the text"))
        self.words.setPlaceholderText(tr("Find in the text"))
        self.words.textEdited.connect(lambda _: self._find(stay=True))
        previous = button(tr("Previous"), partial(self._find, backwards=True))
        close = button("", self._close, role="quiet", icon="close", name=tr("Close Find"))
        self.setLayout(row(self.words, self.outcome, previous, button(tr("Next"), self._find), close))
        self.hide()
        QShortcut(QKeySequence.StandardKey.Find, window, self.open)
        QShortcut(QKeySequence.StandardKey.FindNext, window, self._find)
        QShortcut(QKeySequence.StandardKey.FindPrevious, window, partial(self._find, backwards=True))

    def open(self) -> None:
        if box := self._text_to_search():
            self.words.setText(box.textCursor().selectedText().partition("\u2029")[0] or self.words.text())
            self.show()
            self.words.selectAll()
            self.words.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape closes only this bar, and not the editor."""
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._find(backwards=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self.hide()
        if box := self._text_to_search():
            box.setFocus()

    def _find(self, *, backwards: bool = False, stay: bool = False) -> None:
        """It goes round at the end. With `stay`, the match that is selected may just grow."""
        words, box = self.words.text(), self._text_to_search()
        self.outcome.clear()
        if not (words and box):
            return
        document, selected = box.document(), box.textCursor()
        direction = QTextDocument.FindFlag.FindBackward if backwards else QTextDocument.FindFlag(0)
        found = document.find(words, selected.selectionStart()) if stay else document.find(words, selected, direction)
        if found.isNull():
            found = document.find(words, document.characterCount() - 1 if backwards else 0, direction)
        if found.isNull():
            self.outcome.setText(tr("Not found"))
        else:
            box.setTextCursor(found)
