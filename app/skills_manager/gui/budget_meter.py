"""The bars under the list of packs: each tool's rule tokens against the budget, plus its skill listing."""

from __future__ import annotations

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from skills_manager.gui import theme
from skills_manager.gui.rows import draw_text, fill
from skills_manager.gui.widgets import tooltip
from skills_manager.hub.language import tr
from skills_manager.hub.views import ScopeView

_NARROWEST, _HEIGHT, _MOST_ROWS = 185, 50, 2


class BudgetMeter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Token budget"))
        self.cells: list[tuple[str, int, int]] = []
        """Each tool's name, rule tokens and listing tokens, the costliest first where not all fit."""
        self._budget = 0

    def show_scope(self, scope: ScopeView) -> None:
        names, report = {tool.id: tool.name for tool in scope.tools}, scope.report
        without_rules = {tool.id for tool in scope.tools if not (tool.skills or tool.rules)}
        self.cells = [
            (names.get(tool, tool), report.tokens.get(tool, 0), report.listing.get(tool, 0))
            for tool in report.tools
            if tool not in without_rules or report.tokens.get(tool)
        ]
        self._budget = report.budget
        text = "\n".join(f"{name}: {self._figures(rules, listing)}" for name, rules, listing in self.cells)
        self.setAccessibleDescription(text)
        self.setToolTip(tooltip(f"{tr('Estimated tokens in each conversation.')}\n{text}"))
        self._fit()

    def _figures(self, rules: int, listing: int) -> str:
        return tr(
            "{rules} / {budget} · listing {listing}",
            rules=f"{rules:,}",
            budget=f"{self._budget:,}",
            listing=f"{listing:,}",
        )

    @property
    def _columns(self) -> int:
        return max(1, min(len(self.cells), (self.width() - theme.MARGIN) // _NARROWEST))

    def _fit(self) -> None:
        rows = min(_MOST_ROWS, -(-len(self.cells) // self._columns))
        self.setFixedHeight(rows * _HEIGHT + 10 * bool(rows))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        columns = self._columns
        width, room = min(260, (self.width() - theme.MARGIN) // columns), columns * _MOST_ROWS
        cells = (
            self.cells if len(self.cells) <= room else sorted(self.cells, key=lambda cell: -cell[1] - cell[2])[:room]
        )
        with QPainter(self) as painter:
            fill(painter, QRect(0, 0, self.width(), 1), "border", 0)
            for number, (name, rules, listing) in enumerate(cells):
                line = QRect(
                    theme.MARGIN + number % columns * width, 8 + number // columns * _HEIGHT, width - theme.MARGIN, 17
                )
                share = min(1.0, rules / self._budget) if self._budget else float(rules > 0)
                draw_text(painter, line, name, theme.font(12, strong=True), "text")
                fill(painter, QRectF(line.left(), line.top() + 20, line.width(), 5), "border", 2.5)
                tone = "bad" if rules > self._budget else "warning" if share > 0.9 else "accent"
                fill(painter, QRectF(line.left(), line.top() + 20, line.width() * share, 5), tone, 2.5)
                draw_text(painter, line.translated(0, 27), self._figures(rules, listing), theme.font(11), "muted")
