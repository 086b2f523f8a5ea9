"""The Discover page, with its three tabs."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar

from skills_manager.gui import theme
from skills_manager.gui.discover.daily_check import DailyOffer
from skills_manager.gui.discover.find import FindTab
from skills_manager.gui.discover.reader import Reader
from skills_manager.gui.discover.sources import SourcesTab
from skills_manager.gui.discover.updates import UpdatesTab
from skills_manager.gui.layouts import STRETCH, column, frame, row, split
from skills_manager.gui.pages.page import Page
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import label
from skills_manager.hub.language import tr
from skills_manager.hub.views import PackView

FIND, UPDATES, SOURCES = range(3)


class DiscoverPage(Page):
    def __init__(self, session: Session, open_pack: Callable[[PackView], object]) -> None:
        super().__init__(session)
        self._open_pack = open_pack
        self.tabs, self.stack = QTabBar(), QStackedWidget()
        self.tabs.setAccessibleName(tr("Discover"))
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.reader, self.sources, self.updates = Reader(session), SourcesTab(session), UpdatesTab(session)
        self.finder = FindTab(session, self.reader, self.sources)
        for title, tab in ((tr("Find"), self.finder), (tr("Updates"), self.updates), (tr("Sources"), self.sources)):
            self.tabs.addTab(title)
            self.stack.addWidget(tab)
        self.count = label(role="count")
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.daily = DailyOffer(session)
        top = row(frame(row(self.tabs, STRETCH), "tabs"), margins=(theme.MARGIN, 6, theme.MARGIN, 0))
        panes = split(frame(column(top, self.stack, gap=0)), self.reader, (650, 400))
        self.setLayout(column(panes, self.daily, gap=0))
        self.reader.opened.connect(self._open)
        self.tabs.currentChanged.connect(lambda _: self.refresh())

    def refresh(self) -> None:
        tab, waiting = self.tabs.currentIndex(), len(self.scope.updates)
        if self.count.text() != str(waiting):
            self.count.setText(str(waiting))
            self.count.setFixedSize(32 + 7 * len(str(waiting)), 18)  # with the margin of a tab
            self.tabs.setTabButton(UPDATES, QTabBar.ButtonPosition.RightSide, self.count if waiting else None)
        self.stack.setCurrentIndex(tab)
        self.reader.setVisible(tab == FIND)
        self.reader.scope_id = self.scope_id
        self.daily.refresh()
        if tab == FIND:
            self.finder.refresh()
        elif tab == UPDATES:
            self.updates.refresh(self.scope_id)
        else:
            self.sources.refresh()

    def entered(self) -> None:
        if self.tabs.currentIndex() == FIND:
            self.finder.search.setFocus()
            self.finder.search.selectAll()

    def _open(self, pack_id: str) -> None:
        for view in self.session.overview.packs:
            if view.info.id == pack_id:
                self._open_pack(view)
