"""The Sharing page: the project's lock file, syncing the library, and export."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFrame

from skills_manager.gui import dialogs, theme
from skills_manager.gui.pages.page import Page
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import (
    STRETCH,
    Item,
    button,
    column,
    frame,
    label,
    row,
    scrolled,
)
from skills_manager.hub.language import tr
from skills_manager.hub.sources import exporting, library_remote, team
from skills_manager.hub.types import USER, Problem


def _card(title: str, text: str, *items: Item) -> QFrame:
    return frame(
        column(label(title, "strong"), label(text, "muted", wrap=True), *items, margins=(14, 12), gap=6), "card"
    )


class SharingPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.install = button(
            tr("Install"), lambda: session.fetch(partial(team.install, self.scope_id), session.tell_of_sync)
        )
        self.ignore = QCheckBox(tr("List generated files in .gitignore"))
        self.ignore.clicked.connect(lambda on: session.change(partial(team.set_gitignore, self.scope_id, on)))
        self.project = _card(
            tr("This project"),
            tr("Fetch the exact versions that its lock file names."),
            row(self.install, self.ignore, STRETCH, gap=12),
        )
        self.remote = label(wrap=True)
        self.connect_to = button(tr("Connect…"), self._ask_remote)
        self.exchange = button(tr("Sync the library"), lambda: session.fetch(library_remote.sync, self._exchanged))
        exports = (
            button(text, partial(self._ask_export, name))
            for text, name in ((tr("As folders…"), ""), (tr("As a zip…"), "skills.zip"))
        )
        cards = column(
            self.project,
            _card(
                tr("Several machines"),
                tr("Keep packs and sets in a git remote of yours."),
                self.remote,
                row(self.connect_to, self.exchange, STRETCH),
            ),
            _card(tr("Export"), tr("Write every pack as a standard skill."), row(*exports, STRETCH)),
            STRETCH,
            margins=(theme.MARGIN, 14),
            gap=12,
        )
        self.setLayout(column(scrolled(cards)))

    def refresh(self) -> None:
        self.project.setVisible(self.scope_id != USER)
        self.ignore.setChecked(self.scope.gitignore)
        self.session.read(library_remote.remote, self._show_remote)

    def _show_remote(self, url: str) -> None:
        self.remote.setText(url or tr("Not connected."))
        self.exchange.setEnabled(bool(url))

    def _say(self, text: str, problems: Sequence[Problem]) -> None:
        self.session.said.emit("\n".join([text, *map(str, problems[:4])]), bool(problems), 0)

    def _ask_remote(self) -> None:
        question = (
            tr("The address of an empty repository, or of one that another machine uses"),
            "git@example.com:me/skills.git",
        )
        dialogs.ask(
            self,
            tr("Several machines"),
            [question],
            tr("Connect"),
            lambda url: self.session.fetch(partial(library_remote.connect, url), self._show_remote),
        )

    def _exchanged(self, result: library_remote.Exchanged) -> None:
        self._say(
            tr("Received {received}, sent {sent}.", received=len(result.received), sent=len(result.sent)),
            [*result.notes, *result.problems],
        )

    def _ask_export(self, name: str) -> None:
        def export(folder: str) -> None:
            work = partial(exporting.export, (), os.path.join(folder, name), self.scope_id)
            self.session.change(work, lambda done: self._say(tr("Exported {n}.", n=len(done[0])), done[1]))

        dialogs.choose_path(self, tr("Export"), export)
