"""The Activity page: what the user changed, each with its syncs, and Undo."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from functools import partial

from PySide6.QtWidgets import QComboBox, QStackedWidget

from skills_manager.gui import theme
from skills_manager.gui.labels import TOGGLES, VERBS, local_time, scope_name, some
from skills_manager.gui.pages.page import Page
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.text_and_tables import fill_table, table
from skills_manager.gui.widgets import (
    ShortLabel,
    button,
    column,
    empty_state,
    frame,
    label,
    offer,
    row,
    search_box,
    split,
)
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.sync import activity
from skills_manager.hub.sync.activity import Filter, Logged
from skills_manager.hub.types import Problem, relative, shown

_RUNS, _FILES = 100, 300
_PERIODS = {0: later("Any time"), 1: later("Last 24 hours"), 7: later("Last 7 days"), 30: later("Last 30 days")}


class ActivityPage(Page):
    PER_SCOPE = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._runs: dict[str, Logged] = {}
        self.pack = search_box(tr("Search by pack"), self._load)
        self.where, self.tool, self.period = QComboBox(), QComboBox(), QComboBox()
        for box, name in ((self.where, tr("Project")), (self.tool, tr("Tool")), (self.period, tr("When"))):
            box.setAccessibleName(name)
            box.setMinimumWidth(140)
            box.activated.connect(lambda _: self._load())
        offer(self.period, {days: tr(text) for days, text in _PERIODS.items()})
        self.list = RowList(tr("Activity"), self._describe)
        self.list.moved.connect(self._show_current)
        self.title, self.subtitle = label(role="heading", wrap=True), ShortLabel("muted")
        self.files = table(tr("Files"), [tr("Change"), tr("What")])
        self.undo = button(tr("Undo"), lambda: self.session.undo(int(self.list.current or 0)), icon="undo")
        self.verify = button(
            tr("Check for tampering"), partial(session.read, activity.verify, self._verified), icon="check"
        )
        head = row(column(self.title, self.subtitle, gap=2), self.undo)
        head.setStretch(0, 1)
        detail = column(head, self.files, margins=(theme.MARGIN, 12))
        self.stack = QStackedWidget()
        self.stack.addWidget(
            empty_state(
                "activity", tr("Nothing here yet"), tr("Each change that you make is listed here, and can be undone.")
            )
        )
        self.stack.addWidget(split(self.list, frame(detail), (500, 520)))
        self.stack.addWidget(empty_state("search", tr("No change matches"), tr("Clear the search or a filter.")))
        self.setLayout(
            column(
                row(self.pack, self.where, self.tool, self.period, self.verify, margins=(theme.MARGIN, 12)),
                self.stack,
                gap=0,
            )
        )

    def refresh(self) -> None:
        scopes = self.session.overview.scopes
        offer(self.where, {None: tr("All projects")} | {key: scope_name(key) for key in scopes})
        used = {tool.id: tool.name for scope in scopes.values() for tool in scope.tools}
        offer(self.tool, {None: tr("All tools")} | used)
        self._load()

    def _load(self) -> None:
        days = self.period.currentData()
        since = (datetime.now(UTC) - timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ") if days else ""
        wanted = Filter(self.where.currentData(), self.pack.text().strip() or None, self.tool.currentData(), since)
        self.session.read(partial(activity.changes, wanted, _RUNS), partial(self._loaded, wanted))

    def _loaded(self, wanted: Filter, found: list[Logged]) -> None:
        newest = next(iter(self._runs), None)
        self._runs = {str(logged.run.id): logged for logged in found}
        self.stack.setCurrentIndex(1 if found else 2 if any(wanted) else 0)
        follows = self.list.current == newest
        self.list.show_keys(list(self._runs))
        if follows and found:
            self.list.go_to(self.list.keys[0])
        self._show_current()

    def _describe(self, key: str) -> Row:
        if key not in self._runs:
            return Row(key, "")
        logged = self._runs[key]
        run = logged.run
        facts = [
            local_time(run.time),
            tr_count(len(run.steps), "{n} file", "{n} files"),
            some(list(map(scope_name, run.scopes))),
        ]
        pill = (tr("Undone"), "muted") if logged.undone else (tr("Interrupted"), "warning") if run.interrupted else None
        return Row(logged.text, " · ".join(filter(None, facts)), pill=pill)

    def _show_current(self) -> None:
        if not (logged := self._runs.get(self.list.current or "")):
            return
        run = logged.run
        self.title.setText(logged.text)
        self.subtitle.setText(tr("By {who}, {when}", who=run.who, when=local_time(run.time)))
        self.undo.setEnabled(run.can_be_undone and (logged.in_part or not logged.undone))
        rows = [
            (tr(TOGGLES[toggle.change]), toggle.pack or toggle.tool or toggle.set) for toggle in run.toggles[:_FILES]
        ]
        rows += [
            (tr(VERBS[step.verb]), shown(relative(step.path, step.scope) if step.scope else step.path))
            for step in run.steps[:_FILES]
        ]
        if (more := len(run.toggles) + len(run.steps) - len(rows)) > 0:
            rows.append(("", tr("and {n} more", n=f"{more:,}")))
        fill_table(self.files, rows)

    def _verified(self, result: tuple[int, list[Problem]]) -> None:
        failure = "\n".join(map(str, result[1][:5]))
        self.session.said.emit(failure or tr("No entry was altered or removed."), bool(failure), 0)
