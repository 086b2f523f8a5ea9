"""The Sources tab: the places that search looks in."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from skills_manager.gui import theme
from skills_manager.gui.discover import wording
from skills_manager.gui.discover.busy_line import BusyLine
from skills_manager.gui.discover.caution import Caution
from skills_manager.gui.layouts import STRETCH, column, frame, row, split
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import ShortLabel, button, label
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.sources import places
from skills_manager.hub.sources.results import Place
from skills_manager.hub.types import Problem, shown


def _state(place: Place) -> str:
    if not place.fetched_at:
        return tr("Not fetched")
    when = wording.ago(datetime.fromisoformat(place.fetched_at).timestamp())
    return f"{tr_count(place.packs, '{n} pack', '{n} packs')} · {tr('fetched {when}', when=when)}"


class SourcesTab(QFrame):
    working = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._busy_lines: list[BusyLine] = []
        self.address = QLineEdit()
        self.address.setPlaceholderText(tr("owner/repo, a git or web address, or a folder"))
        self.address.setAccessibleName(tr("Address of a new source"))
        self.add = button(tr("Add"), lambda: self.add_source(self.address.text().strip()), icon="plus")
        self.address.returnPressed.connect(self.add.click)
        self.fetch_all = button(tr("Refresh all"), partial(self._refresh_sources, ()), icon="sync")
        self.well_known = button(tr("Fetch the well-known sources"), self.fetch_well_known)
        self.list = RowList(tr("Sources"), self._describe)
        self.list.moved.connect(self._show_current)
        self.title, self.about = ShortLabel("title"), label(role="muted", wrap=True)
        self.fetch, self.remove = (
            button(tr("Fetch"), self._fetch_current),
            button(tr("Remove"), self._remove, icon="trash"),
        )
        self.problem, self.notes = Caution(tr("The last fetch failed")), Caution(tr("Could not be read"))
        buttons = row(self.fetch, self.remove, STRETCH)
        details = column(
            self.title, self.about, buttons, self.problem, self.notes, STRETCH, margins=(theme.MARGIN, 8), gap=12
        )
        controls = row(self.address, self.add, self.fetch_all, self.well_known)
        top = column(controls, self.new_busy_line(), margins=(theme.MARGIN, 12))
        self.setLayout(column(top, split(self.list, frame(details), (650, 400)), gap=0))
        for one in (self.add, self.fetch_all, self.well_known, self.fetch, self.remove):
            self.working.connect(one.setDisabled)

    def new_busy_line(self) -> BusyLine:
        """It shows while sources are fetched, on whichever tab it is put."""
        self._busy_lines.append(BusyLine())
        return self._busy_lines[-1]

    def refresh(self) -> None:
        def show(listed: list[Place]) -> None:
            self.list.show_items({place.address: place for place in listed})
            self.fetch_all.setVisible(any(place.is_added for place in listed))
            self.well_known.setVisible(not all(place.is_added for place in listed))
            self._show_current()

        self.session.read(places.listing, show)

    def _describe(self, place: Place) -> Row:
        pill = (tr("Failed"), "bad") if place.problem else (tr("Ready"), "good") if place.fetched_at else None
        return Row(place.label, place.topic or shown(place.address), _state(place), pill)

    def _show_current(self) -> None:
        if not (place := self.list.current_item):
            return
        self.title.setText(place.label)
        self.about.setText("\n".join(filter(None, [shown(place.address), place.topic, place.licence, _state(place)])))
        self.fetch.retitle(tr("Refresh") if place.is_added else tr("Fetch"))
        self.remove.setVisible(place.is_added)
        self.problem.show_lines(tr("The last fetch failed"), [place.problem] if place.problem else [])
        self.notes.show_lines(tr("Could not be read"), place.notes)

    def _fetch(self, text: str, work: Callable[[], Place | list[Place]]) -> None:
        def ended() -> None:
            for line in self._busy_lines:
                line.hide()
            self.working.emit(False)
            self.session.refresh()

        def done(answer: Place | list[Place]) -> None:
            if isinstance(answer, Place):
                self.address.clear()
            self._tell(answer if isinstance(answer, list) else [answer])
            ended()

        def failed(problem: Problem) -> None:
            self.session.fail(problem)
            ended()

        def advance(percent: int) -> None:
            for line in self._busy_lines:
                line.advance(percent)

        for line in self._busy_lines:
            line.start(text)
        self.working.emit(True)
        self.session.run_aside(work, done, failed, progress=advance)

    def _tell(self, fetched: list[Place]) -> None:
        good = [place for place in fetched if not place.problem]
        packs = tr_count(sum(place.packs for place in good), "{n} pack", "{n} packs")
        sources = tr_count(len(good), "{n} source", "{n} sources")
        said = [tr("Fetched {packs} from {sources}.", packs=packs, sources=sources)] if good else []
        if failed := len(fetched) - len(good):
            said.append(
                tr_count(
                    failed,
                    "{n} source failed. The Sources tab says why.",
                    "{n} sources failed. The Sources tab says why.",
                )
            )
        self.session.said.emit(" ".join(said), bool(failed), 0)

    def add_source(self, typed: str) -> None:
        if typed:
            self._fetch(tr("Fetching the source…"), partial(places.add, typed))

    def fetch_well_known(self) -> None:
        self._fetch(tr("Fetching the sources…"), partial(places.refresh, (), True))

    def _refresh_sources(self, addresses: tuple[str, ...]) -> None:
        self._fetch(tr("Fetching the sources…"), partial(places.refresh, addresses, False))

    def _fetch_current(self) -> None:
        place = self.list.items[self.list.current or ""]
        self._refresh_sources((place.address,)) if place.is_added else self.add_source(place.address)

    def _remove(self) -> None:
        self.session.do(
            partial(places.remove, self.list.current or ""), tr("Removed the source. Its packs in your library stay.")
        )
