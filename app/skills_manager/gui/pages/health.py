"""The Health page: the token cost, risk and use of the installed skills."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from skills_manager.gui import theme
from skills_manager.gui.charts import BudgetBars, CostAgainstUse
from skills_manager.gui.labels import SEVERITIES, some
from skills_manager.gui.pages import health_actions
from skills_manager.gui.pages.health_tables import TABLES, Cells, layer
from skills_manager.gui.pages.page import Page
from skills_manager.gui.session import Session
from skills_manager.gui.text_and_tables import table
from skills_manager.gui.widgets import (
    STRETCH,
    ShortLabel,
    button,
    column,
    empty_state,
    frame,
    label,
    row,
    scrolled,
    tabs,
    tooltip,
)
from skills_manager.hub.health import reports
from skills_manager.hub.health.reports import Overview, SkillRow
from skills_manager.hub.language import tr
from skills_manager.hub.types import USER

_FIRST_TABLE, _MOST_ROWS, _ADVICE = 2, 3000, 3


def _fill(listed: QTreeWidget, rows: list[Cells]) -> None:
    """Numbers go in as numbers, so that they sort as such."""
    items = []
    for number, cells in enumerate(rows[:_MOST_ROWS]):
        items.append(item := QTreeWidgetItem())
        item.setData(0, Qt.ItemDataRole.UserRole, number)
        for index, cell in enumerate(cells):
            long = isinstance(cell, str) and len(cell) > 60
            item.setData(index, Qt.ItemDataRole.DisplayRole, f"{str(cell)[:59]}…" if long else cell)
            item.setToolTip(index, tooltip(str(cell)) if long else "")
    listed.clear()
    listed.setSortingEnabled(False)  # until a heading is clicked, the report's order holds, which Qt would reverse
    listed.addTopLevelItems(items)
    listed.setSortingEnabled(True)


class _Thousands(QStyledItemDelegate):
    def displayText(self, value: object, locale: object) -> str:
        return f"{value:,}" if isinstance(value, int) else str(value)


def _sortable(name: str, columns: list[str]) -> QTreeWidget:
    made = table(name, columns)
    made.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    made.setItemDelegate(_Thousands(made))
    return made


class HealthPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._overview: Overview | None = None
        self._looked_at: set[str] = set()
        self._changes: dict[str, list[str]] = {}
        captions = (
            tr("skills that tools load"),
            tr("tokens a conversation, estimated"),
            tr("never used"),
            tr("high or critical findings"),
        )
        self.figures = [(label(role="title"), ShortLabel("muted")) for _ in captions]
        for (_, caption), text in zip(self.figures, captions, strict=True):
            caption.setText(text)
        cards = row(*(frame(column(*pair, margins=(14, 10), gap=0), "card") for pair in self.figures), gap=12)
        for index in range(len(captions)):
            cards.setStretch(index, 1)
        self.chart, self.bars, self.notes = CostAgainstUse(), BudgetBars(), label(role="muted", wrap=True)
        self.advice = [(label(wrap=True), button("", partial(self._follow_advice, index))) for index in range(_ADVICE)]
        lines = [row(text, act, gap=12) for text, act in self.advice]
        for line in lines:
            line.setStretch(0, 1)
        charts = row(
            column(label(tr("Tokens against use"), "strong"), self.chart),
            column(label(tr("Listing budgets"), "strong"), self.bars, STRETCH),
            gap=28,
        )
        charts.setStretch(0, 3)
        charts.setStretch(1, 2)
        summary = column(charts, *lines, self.notes, margins=(0, 14), gap=10)
        summary.setStretch(0, 1)
        self.tabs = tabs(tr("Health"))
        self.tabs.addTab(scrolled(summary), tr("Overview"))
        self.skills = _sortable(
            tr("Skills"),
            [
                tr("Skill"),
                tr("From"),
                tr("Listing"),
                tr("Body"),
                tr("Attachments"),
                tr("Uses"),
                tr("Last use"),
                tr("Risk"),
            ],
        )
        self.skills.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.skills.itemSelectionChanged.connect(self._enable_actions)
        self.buttons = {
            action: button(tr(text), partial(self._act, action)) for action, text in health_actions.NAMES.items()
        }
        self.tabs.addTab(frame(column(self.skills, row(STRETCH, *self.buttons.values()), margins=(0, 6))), tr("Skills"))
        self.tables = [_sortable(tr(one.title), list(map(tr, one.columns))) for one in TABLES]
        self._stacks = [QStackedWidget() for _ in TABLES]
        for one, listed, stack in zip(TABLES, self.tables, self._stacks, strict=True):
            stack.addWidget(listed)
            stack.addWidget(empty_state("check", tr(one.title), tr(one.empty)))
            self.tabs.addTab(stack, tr(one.title))
        self.tabs.currentChanged.connect(lambda _: self._load_table())
        self.setLayout(column(cards, self.tabs, margins=(theme.MARGIN, 14), gap=10))
        self._enable_actions()

    def try_a_task(self) -> None:
        """Open the tab where a task can be tried."""
        self.tabs.setCurrentIndex(self.tabs.count() - 1)

    def refresh(self) -> None:
        """Only the first refresh is recorded as a visit, or the list of changes since the last would vanish."""
        if self.scope_id in self.session.overview.scopes:
            first = self.scope_id not in self._looked_at
            self._looked_at.add(self.scope_id)
            self.session.read(
                partial(reports.overview, self.scope_id, remember=first), partial(self._show, self.scope_id)
            )
            self._load_table()

    def _show(self, scope_id: str, found: Overview) -> None:
        self._overview = found
        share = tr("Unknown") if found.never_used_share is None else f"{found.never_used_share:.0%}"
        serious = found.findings.get("critical", 0) + found.findings.get("high", 0)
        for (figure, _), value in zip(
            self.figures, (f"{len(found.rows):,}", f"{found.tokens:,}", share, f"{serious:,}"), strict=True
        ):
            figure.setText(value)
        since = tr("unused since {start}", start=found.period[0][:10]) if found.period else tr("never used")
        self.figures[2][1].setText(since)
        self.chart.show_rows(found.rows)
        self.bars.show_bars(found.tools)
        for index, (text, act) in enumerate(self.advice):
            for widget in (text, act):
                widget.setVisible(index < len(found.advice))
            for advice in found.advice[index : index + 1]:
                saves = (
                    tr("Saves about {n} tokens in each conversation.", n=f"{advice.saves:,}") if advice.saves else ""
                )
                text.setText(f"{saves} {advice.why}\n{some(list(advice.names), 5)}".strip())
                act.setText(tr(health_actions.NAMES[advice.action]))
                act.setAccessibleName(act.text())
        self.notes.setText("\n".join([*self._changes.setdefault(scope_id, found.changes)[:6], *found.notes]))
        _fill(self.skills, list(map(_cells, found.rows)))

    def _load_table(self) -> None:
        index = self.tabs.currentIndex() - _FIRST_TABLE

        def show(report: object) -> None:
            _fill(self.tables[index], rows := TABLES[index].rows(report))
            self._stacks[index].setCurrentIndex(not rows)

        if index >= 0 and TABLES[index].needs_a_project and self.scope_id == USER:
            self._stacks[index].setCurrentIndex(1)
        elif index >= 0:
            self.session.read(partial(TABLES[index].report, self.scope_id), show)

    def _chosen(self, action: str) -> list[SkillRow]:
        """Those of the selected skills that the action can be done to."""
        rows = [
            self._overview.rows[item.data(0, Qt.ItemDataRole.UserRole)]
            for item in self.skills.selectedItems()
            if self._overview
        ]
        return [one for one in rows if (one.layer != "plugin" if action == "quarantine" else one.pack)]

    def _enable_actions(self) -> None:
        for action, act in self.buttons.items():
            act.setEnabled(bool(self._chosen(action)))

    def _act(self, action: str) -> None:
        rows = self._chosen(action)
        for place in {one.layer for one in rows} if action == "disable" else {""}:
            health_actions.carry_out(
                self, action, [one.pack or one.name for one in rows if place in ("", one.layer)], place
            )

    def _follow_advice(self, index: int) -> None:
        if self._overview:
            advice = self._overview.advice[index]
            health_actions.carry_out(self, advice.action, advice.names, advice.layer)


def _cells(one: SkillRow) -> Cells:
    risk = tr(SEVERITIES[one.risk]) if one.risk else ""
    return (
        one.name,
        layer(one.layer),
        one.listing,
        one.body,
        one.attachments,
        "?" if one.uses is None else one.uses,
        one.last_used[:10],
        risk,
    )
