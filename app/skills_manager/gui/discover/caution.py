"""A tinted box with lines to read before a click that allows them."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTextEdit

from skills_manager.gui.layouts import column
from skills_manager.gui.widgets import label
from skills_manager.hub.types import visible

_TALLEST = 170


class Caution(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("caution")
        self.title, self.lines = label(role="strong", wrap=True), QTextEdit()
        self.lines.setReadOnly(True)
        self.lines.setTabChangesFocus(True)
        self.lines.setAccessibleName(name)
        self.lines.document().setDocumentMargin(0)
        self.lines.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.setLayout(column(self.title, self.lines, margins=(12, 10), gap=4))
        self.hide()

    def show_lines(self, title: str, lines: Sequence[str]) -> None:
        """It hides when there are none. The title counts them, since a long list scrolls."""
        self.title.setText(f"{title} ({len(lines)})" if len(lines) > 1 else title)
        text = visible("\n".join(f"•  {line}" if len(lines) > 1 else line for line in lines))
        if text != self.lines.toPlainText():  # else it keeps its scroll position
            self.lines.setPlainText(text)
        self.setVisible(bool(lines))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.lines.setFixedHeight(min(_TALLEST, int(self.lines.document().size().height()) + 4))
