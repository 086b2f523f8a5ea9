"""The daily check for updates: the timer that runs it, and the bar that offers it."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFrame

from skills_manager.gui import theme
from skills_manager.gui.layouts import row
from skills_manager.gui.session import Session, ignore_problem
from skills_manager.gui.widgets import button, label
from skills_manager.hub.app import preferences
from skills_manager.hub.language import tr

_SETTING = "check_for_updates"
_FIRST_MS, _THEN_MS = 15_000, 3_600_000


class DailyCheck(QTimer):
    """It asks each hour whether a check is due, since the machine may sleep through any one moment."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.timeout.connect(self._ask)
        self.start(_FIRST_MS)

    def _ask(self) -> None:
        self.setInterval(_THEN_MS)
        self.session.read(partial(preferences.get, _SETTING), self._check, ignore_problem)

    def _check(self, setting: str) -> None:
        if setting == "true":
            from skills_manager.hub.sources import updating

            self.session.run_aside(
                updating.check_if_due, lambda found: self.session.refresh() if found else None, ignore_problem
            )


class DailyOffer(QFrame):
    """Shown once there is a pack to check, until the user has answered."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("banner")
        text = label(
            tr("Check for updates once a day? It asks only your packs' sources, and changes nothing."), wrap=True
        )
        self.accept = button(tr("Check daily"), partial(self._answer, "true"))
        self.decline = button(tr("No, thanks"), partial(self._answer, "false"), role="quiet")
        self.setLayout(row(text, self.accept, self.decline, margins=(theme.MARGIN, 6), grows=text))
        self.hide()

    def refresh(self) -> None:
        if any(view.info.source for view in self.session.overview.packs):
            work = partial(preferences.get, _SETTING)
            self.session.read(work, lambda setting: self.setVisible(not setting), ignore_problem)

    def _answer(self, setting: str) -> None:
        self.hide()
        self.session.change(partial(preferences.change, _SETTING, setting))
