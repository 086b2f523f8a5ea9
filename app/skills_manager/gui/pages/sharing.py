"""The Sharing page: packs from git, updates, the project's lock file, syncing the library, and export."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFrame, QListView, QStackedWidget

from skills_manager.gui import dialogs, theme
from skills_manager.gui.labels import SEVERITIES, some
from skills_manager.gui.pages.page import Page
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.side_by_side import SideBySide
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.widgets import (
    STRETCH,
    Item,
    button,
    column,
    empty_state,
    frame,
    label,
    row,
    scrolled,
    search_box,
    split,
)
from skills_manager.hub.language import tr
from skills_manager.hub.sources import adding, exporting, library_remote, offers, team, updating
from skills_manager.hub.types import USER, Problem


def _card(title: str, text: str, *items: Item) -> QFrame:
    return frame(
        column(label(title, "strong"), label(text, "muted", wrap=True), *items, margins=(14, 12), gap=6), "card"
    )


class SharingPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._offers: dict[str, offers.Offer] = {}
        self._picked: set[str] = set()
        self._looked_at = ""
        self.source = search_box(tr("A git URL, owner/repo or folder; #ref names a branch"), lambda: None)
        self.source.returnPressed.connect(self._look)
        self.look, self.add = (
            button(tr("Look"), self._look),
            button(tr("Add the chosen packs"), self._add, role="primary"),
        )
        self.add.setEnabled(False)
        self.list = RowList(tr("Skills at the source"), self._describe)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.flipped.connect(self._pick)
        self.list.moved.connect(self._show_findings)
        self.findings = text_view(tr("Security"))
        self.findings.setFixedHeight(110)
        sides = (theme.MARGIN, 12)
        top = column(label(tr("Add from a source"), "heading"), row(self.source, self.look), margins=sides, gap=10)
        promise = tr("Skills are listed with their cost and security findings. Nothing from a source is ever run.")
        self.stack = QStackedWidget()
        self.stack.addWidget(empty_state("share", tr("Paste an address above, and press Look"), promise))
        self.stack.addWidget(
            frame(column(self.list, column(self.findings, row(STRETCH, self.add), margins=sides), gap=0))
        )
        left = column(top, self.stack, gap=0)
        self.check = button(
            tr("Check for updates"),
            lambda: session.fetch(partial(updating.update, (), self.scope_id, check=True), self._offer_updates),
        )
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
        right = column(
            _card(
                tr("Updates"),
                tr("Your own edits are merged in, and you see the change first."),
                row(self.check, STRETCH),
            ),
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
        self.setLayout(column(split(frame(left), scrolled(right), (580, 440))))

    def refresh(self) -> None:
        self.project.setVisible(self.scope_id != USER)
        self.ignore.setChecked(self.scope.gitignore)
        self.session.read(library_remote.remote, self._show_remote)

    def _show_remote(self, url: str) -> None:
        self.remote.setText(url or tr("Not connected."))
        self.exchange.setEnabled(bool(url))

    def _say(self, text: str, problems: Sequence[Problem]) -> None:
        self.session.said.emit("\n".join([text, *map(str, problems[:4])]), bool(problems), 0)

    def _look(self) -> None:
        def show(typed: str, found: offers.Listing) -> None:
            self._looked_at, self._offers = typed, {offer.path: offer for offer in found.skills}
            self._pick(list(self._picked), False)
            self.list.show_keys(list(self._offers))
            self.stack.setCurrentIndex(bool(self._offers))
            self._say(tr("Found {n}. Switch on the ones that you want.", n=len(self._offers)), found.problems)

        if typed := self.source.text().strip():
            self.session.fetch(partial(offers.listing, typed), partial(show, typed))

    def _describe(self, key: str) -> Row:
        offer = self._offers.get(key)
        if not offer:
            return Row(key, "")
        worst = offer.facts.findings[0].severity if offer.facts.findings else ""
        pill = (tr(SEVERITIES[worst]), "bad" if worst in ("critical", "high") else "warning") if worst else None
        cost = tr(
            "{listing} tokens listed, {body} in use",
            listing=f"{offer.facts.tokens:,}",
            body=f"{offer.facts.tokens_in_use:,}",
        )
        return Row(offer.id, offer.summary, cost, pill, key in self._picked)

    def _show_findings(self) -> None:
        offer = self._offers.get(self.list.current or "")
        lines = [
            f"{tr(SEVERITIES[f.severity])}  {f.file}:{f.line}  {tr(f.why)}\n  {f.excerpt}"
            for f in (offer.facts.findings if offer else ())
        ]
        set_text(
            self.findings,
            "\n".join(lines) or (tr("No rule matched. That does not make a skill safe.") if offer else ""),
        )

    def _pick(self, keys: list[str], on: bool) -> None:
        self._picked = self._picked | set(keys) if on else self._picked - set(keys)
        self.add.setEnabled(bool(self._picked))

    def _add(self) -> None:
        work = partial(
            adding.add,
            offers.Wish(self._looked_at, "", sorted(self._picked)),
            seen=[offer.hash for offer in self._offers.values()],
        )
        self.session.fetch(
            work,
            lambda added: self._say(
                tr("Added: {names}", names=some(added.ids) or "–"), [*added.problems, *added.notes]
            ),
        )

    def _offer_updates(self, results: list[updating.Update]) -> None:
        def done(updated: list[updating.Update]) -> None:
            names = some([one.id for one in updated if one.state == "updated"]) or "–"
            self._say(tr("Updated: {names}", names=names), [one.problem for one in updated if one.problem])

        ready, problems = (
            [one for one in results if one.state == "available"],
            [one.problem for one in results if one.problem],
        )
        if problems or not ready:
            self._say(tr("Updates") if problems else tr("No pack has an update."), problems)
        if ready:
            sides, diffs = SideBySide(tr("Now"), tr("Update")), [diff for one in ready for diff in one.diffs]
            sides.show_diffs(diffs)
            dialog = dialogs.Dialog(self, tr("Updates"), [sides], tr("Update"), 900)
            dialog.resize(900, 540)
            dialog.accepted.connect(
                partial(self.session.fetch, partial(updating.update, [one.id for one in ready], self.scope_id), done)
            )
            dialog.open()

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
