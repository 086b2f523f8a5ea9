"""Tells of repairs to damaged state or to an interrupted run, until the user dismisses it.

The banner for results would not do: the next result replaces its text, and a notice comes only once.
"""

from __future__ import annotations

from PySide6.QtWidgets import QFrame

from skills_manager.gui import theme
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import button, label, row
from skills_manager.hub.language import tr
from skills_manager.hub.types import shown

_MOST_SHOWN = 5


class NoticeBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("banner")
        self.setProperty("tone", "warning")
        self.text = label(wrap=True)
        self.dismiss = button("", self._dismiss, role="quiet", icon="close", name=tr("Dismiss"))
        line = row(self.text, self.dismiss, margins=(theme.MARGIN, 6), gap=12)
        line.setStretchFactor(self.text, 1)
        self.setLayout(line)
        session.noticed.connect(self.refresh)

    def refresh(self) -> None:
        notices = self.session.notices[:_MOST_SHOWN]
        lines = [f"{shown(notice.path)}: {notice.message}" if notice.path else notice.message for notice in notices]
        self.text.setText("\n".join(lines))
        self.setVisible(bool(notices))

    def _dismiss(self) -> None:
        del self.session.notices[:_MOST_SHOWN]
        self.refresh()
