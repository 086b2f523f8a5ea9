"""The Health page's tab of tables: each skill's cost and use, and the reports behind the overview."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from skills_manager.gui.labels import SEVERITIES
from skills_manager.gui.layouts import STRETCH, column, frame, row, stacked
from skills_manager.gui.pages import health_actions
from skills_manager.gui.pages.health_tables import TABLES, Cells, layer
from skills_manager.gui.pages.page import Page
from skills_manager.gui.text_and_tables import table
from skills_manager.gui.widgets import button, chips, empty_state, label, tooltip
from skills_manager.hub.health.reports import SkillRow
from skills_manager.hub.language import tr
from skills_manager.hub.types import USER

_MOST_ROWS = 3000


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


def _sortable(name: str, columns: list[str]) -> QTreeWidget:
    made = table(name, columns)
    made.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    return made


class CostTab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._rows: list[SkillRow] = []
        tokens = [tr("Every conversation"), tr("When used"), tr("Its other files")]
        self.skills = _sortable(
            tr("Skills"), [tr("Skill"), tr("From"), *tokens, tr("Uses"), tr("Last use"), tr("Risk")]
        )
        self.skills.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.skills.itemSelectionChanged.connect(self._enable_actions)
        self.buttons = {
            action: button(tr(text), partial(self._act, action)) for action, text in health_actions.NAMES.items()
        }
        self.tables = [_sortable(tr(one.title), list(map(tr, one.columns))) for one in TABLES]
        empty = [empty_state("check", tr(report.title), tr(report.empty)) for report in TABLES]
        self._or_empty = list(map(stacked, self.tables, empty))
        self._stack = stacked(frame(column(self.skills, row(STRETCH, *self.buttons.values()))), *self._or_empty)
        self.views, choices = chips(self, [tr("Skills"), *(tr(one.title) for one in TABLES)], self.refresh)
        top = row(choices, STRETCH, label(tr("Sizes are in tokens, estimated."), "muted"))
        self.setLayout(column(top, self._stack, margins=(0, 12)))
        self._enable_actions()

    def show_rows(self, rows: list[SkillRow]) -> None:
        if rows != self._rows:
            self._rows = rows
            _fill(self.skills, list(map(_cells, rows)))

    def refresh(self) -> None:
        self._stack.setCurrentIndex(self.views.checkedId())
        index, scope_id = self.views.checkedId() - 1, self._page.scope_id

        def show(report: object) -> None:
            _fill(self.tables[index], rows := TABLES[index].rows(report))
            self._or_empty[index].setCurrentIndex(not rows)

        if index >= 0 and TABLES[index].needs_a_project and scope_id == USER:
            self._or_empty[index].setCurrentIndex(1)
        elif index >= 0:
            self._page.session.read(partial(TABLES[index].report, scope_id), show)

    def _chosen(self, action: str) -> list[SkillRow]:
        """Those of the selected skills that the action can be done to."""
        numbers = [item.data(0, Qt.ItemDataRole.UserRole) for item in self.skills.selectedItems()]
        rows = [self._rows[number] for number in numbers if number < len(self._rows)]
        return [one for one in rows if (one.layer != "plugin" if action == "quarantine" else one.pack)]

    def _enable_actions(self) -> None:
        for action, act in self.buttons.items():
            act.setEnabled(bool(self._chosen(action)))

    def _act(self, action: str) -> None:
        rows = self._chosen(action)
        for place in {one.layer for one in rows} if action == "disable" else {""}:
            names = [one.pack or one.name for one in rows if place in ("", one.layer)]
            health_actions.carry_out(self._page, action, names, place)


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
