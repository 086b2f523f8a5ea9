"""The top of the window: the page's title, the project that it shows, the state of sync, and Sync all."""

from __future__ import annotations

import time
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMenu, QProgressBar

from skills_manager.gui import icons, needs, theme
from skills_manager.gui.labels import ago, scope_name, scope_place
from skills_manager.gui.layouts import STRETCH, row
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import ShortLabel, action, button, label, literal, menu_button, tooltip
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.types import USER

_HEIGHT = 56
_WIDEST_NAME = 220


class Header(QFrame):
    scope_chosen = Signal(str)
    needs_clicked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("top")
        self.setFixedHeight(_HEIGHT)
        self._scope_id: str | None = None
        self._checked_at = time.time()
        self.title, self.subtitle, self._in = ShortLabel("title"), ShortLabel("muted"), label(tr("in"), "muted")
        self.scope = menu_button(button("", role="picker", name=tr("Choose a project")), self._fill_scopes)
        self.state = label(role="muted")
        self.state.setToolTip(tooltip(tr("As of the last time that your tools' files were compared with your packs.")))
        self.needs = button("", self.needs_clicked.emit, role="alarm", name=tr("Show what needs you"))
        self.resume = button(tr("Resume"), session.resume)
        self.sync = button(tr("Sync all"), session.sync_all, role="primary", icon="sync")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName(tr("Progress"))
        self.progress.setFixedWidth(140)
        where = self.title, self._in, self.scope, self.subtitle
        state = self.progress, self.state, self.needs, self.resume, self.sync
        self.setLayout(row(*where, STRETCH, *state, margins=(theme.MARGIN, 0), gap=10))
        self.progress.hide()
        clock = QTimer(self, interval=30_000)
        clock.timeout.connect(self._show_state)
        clock.start()
        session.changed.connect(self._note_check)
        session.progressed.connect(self._advance)
        session.busy_changed.connect(self._show_busy)

    def show_page(self, title: str, scope_id: str | None, subtitle: str = "") -> None:
        """`scope_id` is None for a page that is about all projects."""
        self._scope_id = scope_id
        self.title.setText(title)
        self.subtitle.setText(subtitle)
        for part in (self._in, self.scope):
            part.setVisible(scope_id is not None)
        if scope_id:
            name = self.fontMetrics().elidedText(scope_name(scope_id), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            self.scope.setText(f" {literal(name)}")
            self.scope.setIcon(icons.icon("user" if scope_id == USER else "folder"))
            self.scope.setToolTip(tooltip(scope_place(scope_id)))
            self.scope.setAccessibleDescription(scope_name(scope_id))
        self._show_state()

    def _fill_scopes(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        for key in self.session.overview.scopes:
            one = action(menu, scope_name(key), partial(self.scope_chosen.emit, key), checked=key == self._scope_id)
            one.setToolTip(tooltip(scope_place(key)))

    def _note_check(self) -> None:
        self._checked_at = time.time()
        self._show_state()

    def _show_state(self) -> None:
        overview = self.session.overview
        waiting = sum(self._scope_id is None or one.scope in ("", self._scope_id) for one in needs.of(overview))
        self.needs.setText(tr_count(waiting, "{n} thing needs you", "{n} things need you"))
        self.needs.setVisible(bool(waiting))
        self.resume.setVisible(overview.stopped)
        self.state.setText(self._state(needs_the_user=bool(waiting)))

    def _state(self, *, needs_the_user: bool) -> str:
        overview = self.session.overview
        reports = [one.report for key, one in overview.scopes.items() if self._scope_id in (None, key)]
        if overview.stopped:
            return tr("Skills are stopped")
        if not overview.planned:
            return tr("Looking…")
        if changes := sum(len(report.changes) for report in reports):
            return tr_count(changes, "{n} change to sync", "{n} changes to sync")
        if needs_the_user:
            return ""
        if not any(report.in_sync or report.kept for report in reports):
            return tr("Nothing to sync")
        return tr("In sync, {when}", when=ago(time.time() - self._checked_at))

    def _advance(self, done: int, total: int) -> None:
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.progress.setVisible(self.session.syncing or done < total)

    def _show_busy(self) -> None:
        if self.session.syncing and self.progress.isHidden():
            self.progress.setRange(0, 0)
        self.progress.setVisible(self.session.syncing)
        self.sync.setEnabled(not self.session.syncing)
