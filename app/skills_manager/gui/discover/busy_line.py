"""A line that says what is being fetched, with its progress."""

from __future__ import annotations

from PySide6.QtWidgets import QFrame, QProgressBar

from skills_manager.gui.layouts import row
from skills_manager.gui.widgets import ShortLabel
from skills_manager.hub.language import tr


class BusyLine(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.text, self.bar = ShortLabel("muted"), QProgressBar()
        self.bar.setAccessibleName(tr("Progress"))
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(120)
        self.setLayout(row(self.bar, self.text, gap=10, grows=self.text))
        self.hide()

    def start(self, text: str) -> None:
        self.text.setText(text)
        self.bar.setRange(0, 0)
        self.show()

    def advance(self, percent: int) -> None:
        if percent:  # until then, a moving bar shows life better than an empty one
            self.bar.setRange(0, 100)
            self.bar.setValue(percent)
