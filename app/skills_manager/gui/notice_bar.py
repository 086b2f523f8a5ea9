"""Tells of repairs to damaged state or to an interrupted change, until the user dismisses it.

The toast would not do: the next result replaces its text, and a notice comes only once.
"""

from __future__ import annotations

from skills_manager.gui.session import Session
from skills_manager.gui.toast import FloatingMessage
from skills_manager.hub.types import shown

_MOST_SHOWN = 5


class NoticeBar(FloatingMessage):
    def __init__(self, session: Session) -> None:
        super().__init__(dismissed=self._dismiss)
        self.session = session
        session.noticed.connect(self.refresh)

    def refresh(self) -> None:
        notices = self.session.notices[:_MOST_SHOWN]
        lines = [f"{shown(notice.path)}: {notice.message}" if notice.path else notice.message for notice in notices]
        self.say("\n".join(lines)) if lines else self.hide()

    def _dismiss(self) -> None:
        del self.session.notices[:_MOST_SHOWN]
        self.refresh()
