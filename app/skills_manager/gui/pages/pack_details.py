"""The pane beside the list of packs: the buttons and three tabs of the current one."""

from __future__ import annotations

import os
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QStackedWidget

from skills_manager.gui import theme
from skills_manager.gui.edit_pack import edit_pack
from skills_manager.gui.editor import pack_actions
from skills_manager.gui.pages.pack_about import PackAbout
from skills_manager.gui.pages.pack_history import PackHistory
from skills_manager.gui.session import Session, ignore_problem
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.tool_preview import ToolPreview
from skills_manager.gui.widgets import (
    STRETCH,
    ShortLabel,
    action,
    button,
    column,
    empty_state,
    frame,
    label,
    menu_button,
    open_folder,
    row,
    scrolled,
    tabs,
)
from skills_manager.gui.worker import Call
from skills_manager.hub.language import tr
from skills_manager.hub.packs import drafts, library_packs, trash
from skills_manager.hub.trust import approving
from skills_manager.hub.types import USER, shown
from skills_manager.hub.views import PackDetail, PackView

_PREVIEW, _HISTORY = 1, 2


class PackDetails(QStackedWidget):
    named = Signal(str)
    """The id of a copy or of a renamed pack, which the next overview will hold."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._view: PackView | None = None
        self._scope_id = USER
        self._detail: PackDetail | None = None
        self._loading: list[Call] = []
        self.title, self.path = ShortLabel("heading"), ShortLabel("muted")
        self.remove = button("", self._remove, role="quiet", icon="trash", name=tr("Move to the trash"))
        self.edit = button(tr("Edit"), self.open_editor, icon="edit")
        self.open_file = button(tr("Open the file"), self.open_editor, icon="edit")
        self.more = menu_button(button("", role="quiet", icon="more", name=tr("More for this pack")), self.fill_menu)
        self.unsaved = label(tr("It has unsaved changes. Edit it to go on."), "warning", wrap=True)
        self.unsaved.hide()
        self.hold, self.approve = label(wrap=True), button(tr("Approve"), self._approve)
        self.to_approve = text_view(tr("What you approve"))
        self.to_approve.setMaximumHeight(130)
        self.held = frame(column(self.hold, self.to_approve, row(STRETCH, self.approve), margins=(12, 10)), "banner")
        self.held.setProperty("tone", "warning")
        self.held.hide()
        self.about = PackAbout(session)
        self.preview, self.history = ToolPreview(), PackHistory(session)
        self.tabs = tabs(tr("Details"))
        self.tabs.addTab(scrolled(column(self.about)), tr("About"))
        self.tabs.addTab(frame(column(self.preview, margins=(0, 14))), tr("What each tool gets"))
        self.tabs.addTab(frame(column(self.history, margins=(0, 8))), tr("History"))
        self.tabs.currentChanged.connect(lambda _: self._load())
        head = row(
            column(self.title, self.path, gap=2), STRETCH, self.edit, self.open_file, self.more, self.remove, gap=2
        )
        self.addWidget(empty_state("search", tr("No pack matches"), tr("Try other words, or another filter.")))
        self.addWidget(frame(column(head, self.unsaved, self.held, self.tabs, margins=(theme.MARGIN, 12))))

    def show_pack(self, view: PackView | None, scope_id: str) -> None:
        if self._view and view and view.path != self._view.path:
            self.held.hide()  # its button would approve the pack before
            self.about.text.test.hide()
        self._view, self._scope_id = view, scope_id
        self.setCurrentIndex(view is not None)
        if view:
            self.title.setText(view.info.name)
            self.path.setText(shown(view.path))
            self.about.show_info(view.info)
            self.open_file.setVisible(view.in_place)
            for only_for_ours in (self.edit, self.remove):
                only_for_ours.setVisible(not view.in_place)
            self.tabs.setTabVisible(_HISTORY, not view.in_place)
        self._load()

    def _load(self) -> None:
        """Cancels earlier reads, so that holding an arrow key does not fill the queue."""
        for call in self._loading:
            call.cancelled = True
        if not self._view or not self.session.overview.planned:  # the full overview calls this again
            return
        which, read = (self._view.info.id, self._scope_id), self.session.read
        self._loading = [
            read(partial(library_packs.show, *which), self._loaded, ignore_problem),
            read(partial(drafts.exists, self._view.path), self.unsaved.setVisible, ignore_problem),
        ]
        if self.tabs.currentIndex() == _HISTORY:
            self._loading.append(self.history.load(*which))

    def _loaded(self, detail: PackDetail) -> None:
        self._detail = detail
        self.about.text.show_detail(detail, self._scope_id)
        self.held.setVisible(bool(detail.hold))
        if detail.hold:
            place = shown(detail.hold.path) + (f":{detail.hold.line}" if detail.hold.line else "")
            fix = tr("Read what it runs, and its files, before you approve it.")
            self.hold.setText(f"{detail.hold.message}\n{place}\n{fix}")
            set_text(self.to_approve, detail.settings.strip())
            self.to_approve.setVisible(bool(detail.settings))
        if self.tabs.currentIndex() == _PREVIEW:
            self.preview.show_outputs(detail.outputs, detail.tools, detail.stepped_down, detail.reach)

    def _approve(self) -> None:
        if self._detail:
            info = self._detail.view.info
            work = partial(approving.approve, [info.id], self._scope_id, seen=info.digest)
            self.session.do(work, tr("Approved as it is now."))

    def open_editor(self) -> None:
        if self._view:
            edit_pack(self, self.session, self._view.info.id, self._scope_id, self._load)

    def duplicate(self) -> None:
        if self._view:
            pack_actions.ask_duplicate(self, self.session, self._view.info, self._scope_id, self.named.emit)

    def rename(self) -> None:
        if self._view:
            pack_actions.ask_rename(self, self.session, self._view.info, self._scope_id, self.named.emit)

    def fill_menu(self, menu: QMenu) -> None:
        if not self._view:
            return
        info, session, path = self._view.info, self.session, self._view.path
        if self._view.in_place:
            folder = path if os.path.isdir(path) else os.path.dirname(path)
            action(menu, tr("Open its folder"), partial(open_folder, folder))
            return
        action(menu, tr("Duplicate…"), self.duplicate)
        action(menu, tr("Rename…"), self.rename)
        pack_actions.add_bumps(menu, info.version, partial(pack_actions.bump, session, info.id, self._scope_id))
        menu.addSeparator()
        action(
            menu, tr("Open in my own editor"), partial(pack_actions.open_file, session.read, info.id, self._scope_id)
        )
        action(menu, tr("Open its folder"), partial(open_folder, path))

    def _remove(self) -> None:
        if self._view:
            said = tr("Moved {name} to the trash.", name=self._view.info.name)
            self.session.do(partial(trash.remove, [self._view.info.id], self._scope_id), said)
