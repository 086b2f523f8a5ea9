"""The tray icon. Its menu is built from the overview each time that it opens."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from skills_manager.gui import icons
from skills_manager.gui.labels import kind_name, scope_name
from skills_manager.gui.session import Session
from skills_manager.gui.tray_alerts import TrayAlerts
from skills_manager.gui.widgets import action, literal, live_menu
from skills_manager.gui.window import Window
from skills_manager.hub.language import later, tr
from skills_manager.hub.views import PackView

_STATES = {
    "synced": later("In sync"),
    "working": later("Working…"),
    "pending": later("Changes to sync"),
    "attention": later("Needs attention"),
    "paused": later("Paused"),
    "stopped": later("Stopped"),
}
_PER_MENU = 25


class Tray(QSystemTrayIcon):
    def __init__(self, session: Session, window: Window) -> None:
        super().__init__(window)
        self.session, self.window = session, window
        self.menu = live_menu(QMenu(window), self._fill)
        self._fill(self.menu)  # some desktops never open a menu that is empty
        self.setContextMenu(self.menu)
        self.activated.connect(self._activated)
        session.busy_changed.connect(self._show_state)
        self._listed = False
        TrayAlerts(session, self).raised.connect(self._notify)
        self.messageClicked.connect(self._show_details)
        self._show_state()

    def _show_state(self) -> None:
        self.setIcon(icons.app_icon(self.session.state))
        self.setToolTip(f"Skills Manager: {tr(_STATES[self.session.state])}")

    def _notify(self, text: str, listed: bool) -> None:
        if not (self.window.isVisible() and self.window.isActiveWindow()):
            self._listed = listed
            self.showMessage("Skills Manager", text, icons.app_icon("attention"))

    def _show_details(self) -> None:
        if self._listed:
            self.window.open_page("conflicts")
        self.window.bring_up()

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.window.bring_up()

    def _fill(self, menu: QMenu) -> None:
        action(menu, tr(_STATES[self.session.state]), None)
        action(menu, tr("Sync all"), self.session.sync_all)
        menu.addSeparator()
        for scope_id in self.session.overview.scopes:
            packs = self.session.overview.packs_in(scope_id)
            self._submenu(menu, scope_name(scope_id), scope_id, packs)
        menu.addSeparator()
        paused = self.session.paused
        action(menu, tr("Pause the watcher"), partial(self.session.set_paused, not paused), checked=paused)
        if self.session.overview.stopped:
            action(menu, tr("Resume"), self.session.resume)
        else:
            action(menu, tr("Stop all skills"), self.session.stop)
        action(menu, tr("Open"), self.window.bring_up)
        action(menu, tr("Quit"), QApplication.quit)

    def _submenu(self, menu: QMenu, title: str, scope_id: str, packs: list[PackView]) -> None:
        inner = live_menu(menu.addMenu(literal(title)), partial(self._fill_packs, scope_id, packs))
        action(inner, "…", None)

    def _fill_packs(self, scope_id: str, packs: list[PackView], menu: QMenu) -> None:
        """A long list is split into ranges, so that every pack is within reach."""
        if len(packs) > _PER_MENU:
            size = max(_PER_MENU, -(-len(packs) // _PER_MENU))
            for start in range(0, len(packs), size):
                part = packs[start : start + size]
                self._submenu(menu, f"{part[0].info.id} … {part[-1].info.id}", scope_id, part)
            return
        scope = self.session.overview.scopes.get(scope_id)
        for key, kind in ((view.info.id, view.info.kind) for view in packs if scope):
            on, text = bool(scope and key in scope.on), key if kind == "skill" else f"{key} · {kind_name(kind)}"
            action(menu, text, partial(self.session.switch, {scope_id: [key]}, not on), checked=on)
        if not packs:
            action(menu, tr("No packs yet"), None)
