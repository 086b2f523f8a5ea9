"""The bar that says what could be imported."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from skills_manager.gui import theme
from skills_manager.gui.labels import counted_kinds
from skills_manager.gui.layouts import STRETCH, row
from skills_manager.gui.pages.page import Page
from skills_manager.gui.session import ignore_problem
from skills_manager.gui.widgets import button, label
from skills_manager.hub.language import tr
from skills_manager.hub.setup import first_run


class ImportBar(QFrame):
    """It searches the tools when the scope or the number of packs has changed, or else once a minute at most."""

    def __init__(self, page: Page, review: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.page = page
        self._looked: tuple[str, int, float] | None = None
        self._dismissed = False
        self.text = label()
        self.review = button(tr("Review and import"), review)
        close = button("", self._dismiss, role="quiet", icon="close", name=tr("Dismiss"))
        self.setLayout(row(self.text, self.review, STRETCH, close, margins=(theme.MARGIN, 6), gap=12))
        self.hide()

    def refresh(self) -> None:
        session = self.page.session
        now = self.page.scope_id, len(session.overview.packs), time.monotonic() // 60
        if session.overview.scopes and now != self._looked and not self._dismissed:
            self._looked = now
            session.read(partial(first_run.news, self.page.scope_id), self._show, ignore_problem)

    def _show(self, found: first_run.News) -> None:
        things = counted_kinds(found.counts)
        if found.tool:
            self.text.setText(tr("{tool} has {things} that your other tools lack.", tool=found.tool, things=things))
        else:
            self.text.setText(tr("New in your tools: {things}.", things=things))
        self.setVisible(bool(found.counts) and not self._dismissed)

    def _dismiss(self) -> None:
        self._dismissed = True
        self.hide()
