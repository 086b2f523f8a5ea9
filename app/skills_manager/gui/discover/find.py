"""The Find tab. Typing searches what has been fetched; only a pasted address or "Ask skills.sh" uses the network."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QStackedWidget

from skills_manager.gui import labels, theme
from skills_manager.gui.discover import found
from skills_manager.gui.discover.busy_line import BusyLine
from skills_manager.gui.discover.found import Found
from skills_manager.gui.discover.reader import Reader
from skills_manager.gui.discover.results import Headings, Results
from skills_manager.gui.discover.sources import SourcesTab
from skills_manager.gui.layouts import column, frame, row, stacked
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import Remark, button, empty_state, label, search_box, tooltip
from skills_manager.gui.worker import Call
from skills_manager.hub.app import pasted_source
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.sources import results, searching
from skills_manager.hub.sources.offers import Listing
from skills_manager.hub.types import Problem

_BLANK, _NO_SOURCES, _NO_TEXT, _NO_MATCH, _RESULTS = range(5)
_PAUSE_MS = 100


class FindTab(QFrame):
    def __init__(self, session: Session, reader: Reader, sources: SourcesTab) -> None:
        super().__init__()
        self.session, self.reader = session, reader
        self._searching: Call | None = None
        self._fetching: Call | None = None
        self._offline = results.SearchResults([], 0, 0)
        self._online: list[Found] = []
        self._listed: list[Found] | None = None
        """What the address in the box offers, once it has been looked at."""
        self._added: dict[str, str] = {}
        self._is_new_text = False
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.pause.setObjectName("pause")
        self.pause.timeout.connect(self._search)
        self.search = search_box(tr("What do you need help with?"), self._typed)
        self.search.textEdited.connect(self._look_if_pasted)
        self.search.returnPressed.connect(self._entered)
        down = QShortcut(QKeySequence(Qt.Key.Key_Down), self.search, context=Qt.ShortcutContext.WidgetShortcut)
        down.activated.connect(self._go_to_results)
        self.ask = button(tr("Ask skills.sh"), self._ask_online)
        self.ask.setToolTip(tooltip(tr("Sends what you typed to skills.sh. Nothing else does.")))
        self.ask.setEnabled(False)
        self.keep = button(tr("Keep as a source"), lambda: sources.add_source(self._text))
        self.keep.hide()
        self.hint, self.trouble = label(role="muted", wrap=True), Remark()
        self.busy = BusyLine()
        self.list = Results(self._have)
        self.list.moved.connect(self._show_current)
        self.list.taken.connect(self._take)
        self.fetch = button(tr("Fetch the well-known sources"), sources.fetch_well_known, role="primary")
        self.stack = self._states()
        parts = row(self.search, self.ask, self.keep), self.hint, self.trouble, self.busy, sources.new_busy_line()
        top = column(*parts, margins=(theme.MARGIN, 12, theme.MARGIN, 6))
        self.setLayout(column(top, self.stack, gap=0))
        reader.added.connect(self._added.__setitem__)
        sources.working.connect(self.fetch.setDisabled)

    def _states(self) -> QStackedWidget:
        offer = tr("Fetch some well-known repositories once, and search them on this machine. Nothing in them is run.")
        example = tr("Describe a task, such as “change a database schema safely”, or type a name.")
        return stacked(
            frame(column()),
            empty_state("search", tr("Find skills by what you need"), offer, self.fetch),
            empty_state("search", tr("Find skills by what you need"), example),
            empty_state("search", tr("Nothing found"), tr("Try other words, ask skills.sh, or add a source.")),
            frame(column(Headings(self.list), self.list, gap=0)),
        )

    @property
    def _text(self) -> str:
        return self.search.text().strip()

    def refresh(self) -> None:
        """The library or the sources may have changed."""
        self._search()
        self._show_current()
        self.list.viewport().update()

    def _have(self, one: Found) -> str:
        """Its id in the library, or for a plugin that of a part."""
        packs = self.session.overview.packs
        if one.wish.plugin:
            parts = (view.info for view in packs if view.info.plugin == one.wish.plugin)
            is_known = one.installed or one.key in self._added
            return next((info.id for info in parts if is_known or info.source == one.source), "")
        key = self._added.get(one.key) or one.installed
        return key if key and any(view.info.id == key for view in packs) else ""

    def _typed(self) -> None:
        for call in filter(None, (self._searching, self._fetching)):
            call.cancelled = True
        self._online, self._listed, self._is_new_text = [], None, True
        self._fetched([])
        self.pause.start()

    def _search(self) -> None:
        def done(answer: results.SearchResults) -> None:
            self._offline = answer
            self._show()

        self.pause.stop()
        if self._searching:
            self._searching.cancelled = True
        self._searching = self.session.read(
            partial(searching.search, self._text, scope_id=self.reader.scope_id), done, self._failed
        )

    def _show(self) -> None:
        rows = self._listed
        if rows is None:
            offline = [found.from_search(one) for one in self._offline.results]
            known = {(one.source, one.name) for one in offline}
            rows = [one for one in self._online if (one.source, one.name) not in known] + offline
        self.list.show_items({result.key: result for result in rows})
        if rows and self._is_new_text:
            self.list.go_to(rows[0].key)
            self.list.scrollToTop()
        self._is_new_text = False
        if rows or not self.busy.isHidden():
            self.stack.setCurrentIndex(_RESULTS if rows else _BLANK)
        elif self._listed is None and not self._offline.sources:
            self.stack.setCurrentIndex(_NO_SOURCES)
        else:
            self.stack.setCurrentIndex(_NO_MATCH if self._text else _NO_TEXT)
        self.hint.setText(self._hint())
        self.keep.setVisible(bool(self._listed))
        self.ask.setVisible(not self._listed)
        self._show_current()

    def _hint(self) -> str:
        if self._listed is not None:
            return tr_count(len(self._listed), "This source offers {n} pack.", "This source offers {n} packs.")
        if pasted_source.is_address(self._text):
            return tr("Press Enter to see what this address offers.")
        hint = tr("Say what you need, or paste a repository or link.")
        if not self._offline.sources:
            return hint
        packs = tr_count(self._offline.packs, "{n} pack", "{n} packs")
        sources = tr_count(self._offline.sources, "{n} source", "{n} sources")
        return f"{hint} {tr('Searching {packs} in {sources}.', packs=packs, sources=sources)}"

    def _show_current(self) -> None:
        self.reader.show_found(self.list.current_item)

    def _take(self) -> None:
        if pack_id := self._have(self.list.items[self.list.current or ""]):
            self.reader.opened.emit(pack_id)
        else:
            self.reader.add_if_plain()

    def _go_to_results(self) -> None:
        if self.list.keys:
            self.list.setFocus(Qt.FocusReason.TabFocusReason)

    def _entered(self) -> None:
        if self._listed is None and pasted_source.is_address(self._text):
            self._look()
        else:
            self._go_to_results()

    def _look_if_pasted(self) -> None:
        """What is typed waits for Enter: half an address is none, and `ci/cd` may be just words."""
        if pasted_source.is_address(self._text) and self._text == QApplication.clipboard().text().strip():
            QTimer.singleShot(0, self, self._look)  # after `_typed`

    def _start_fetching(self, text: str) -> None:
        if self._fetching:
            self._fetching.cancelled = True
        self.trouble.hide()
        self.ask.setEnabled(False)
        self.busy.start(text)

    def _fetched(self, problems: list[Problem]) -> None:
        self.busy.hide()
        # An address may hold a password or a private path, and is no question for a directory.
        self.ask.setEnabled(bool(self._text) and not pasted_source.is_address(self._text))
        self.trouble.setText(labels.trouble(problems[:3]))

    def _failed(self, problem: Problem) -> None:
        self._fetched([problem])
        self._show()

    def _look(self) -> None:
        def done(answer: tuple[str, Listing]) -> None:
            self._listed, self._is_new_text = found.from_listing(typed, *answer), True
            self._fetched([*answer[1].problems, *(one.refusal for one in answer[1].plugins if one.refusal)])
            self._show()

        def failed(problem: Problem) -> None:
            if not call.cancelled:
                self._failed(problem)

        typed = self._text
        self._start_fetching(tr("Looking…"))
        call = self._fetching = self.session.run_aside(
            partial(pasted_source.look, typed, self.reader.scope_id), done, failed
        )

    def _ask_online(self) -> None:
        def done(answer: tuple[list[results.Result], list[Problem]]) -> None:
            self._online = [found.from_search(one) for one in answer[0]]
            self._fetched(answer[1] or ([] if answer[0] else [Problem(tr("skills.sh has nothing for that."))]))
            self._show()

        self._start_fetching(tr("Asking skills.sh…"))
        self._fetching = self.session.run_aside(partial(searching.online, self._text), done, self._failed)
