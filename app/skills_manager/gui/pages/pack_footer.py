"""The strip under the packs: the tokens that each tool starts a conversation with, over a bar for its fullest limit."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from skills_manager.gui import theme
from skills_manager.gui.rows import draw_text, fill
from skills_manager.gui.widgets import tooltip
from skills_manager.hub.health.starting_cost import StartingCost
from skills_manager.hub.language import later, tr

_HEIGHT, _CAPTION, _NARROWEST, _WIDEST = 50, 116, 150, 260
_UNITS = {"characters": later("characters"), "tokens": later("tokens"), "bytes": later("bytes")}


def cost_words(cost: StartingCost) -> str:
    limit = cost.limit
    lines = [tr("{tool}: about {n:,} tokens in every conversation.", tool=cost.name, n=cost.tokens)]
    if limit.limit:
        what = tr("Its list of skills") if limit.what == "listing" else limit.what
        figures = {"used": limit.used, "limit": limit.limit, "unit": tr(_UNITS[limit.unit])}
        lines.append(tr("{what} takes {used:,} of the {limit:,} {unit} that it allows.", what=what, **figures))
        lines += [tr("What is over the limit is cut. Health says what to do.")] * limit.hurts
    else:
        lines.append(tr("No limit is known"))
    if cost.not_measured:
        lines.append(tr("MCP servers count once they are tested: {names}.", names=", ".join(cost.not_measured)))
    return "\n".join(lines)


class CostFooter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.costs: list[StartingCost] = []
        self.setAccessibleName(tr("Tokens in every conversation"))
        self.setFixedHeight(_HEIGHT)

    def show_costs(self, costs: list[StartingCost]) -> None:
        """Where not all fit, those over a limit and then the dearest are shown."""
        self.costs = sorted(costs, key=lambda cost: not cost.limit.hurts)
        self.setAccessibleDescription("\n".join(map(cost_words, self.costs)))
        self.update()

    def _cells(self) -> list[tuple[QRect, StartingCost]]:
        left = theme.MARGIN + _CAPTION
        costs = self.costs[: max(1, (self.width() - left) // _NARROWEST)]
        width = min(_WIDEST, (self.width() - left) // max(1, len(costs)))
        return [(QRect(left + n * width, 0, width - theme.MARGIN, _HEIGHT), cost) for n, cost in enumerate(costs)]

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            under = [cost for cell, cost in self._cells() if cell.contains(event.pos())] or self.costs
            QToolTip.showText(event.globalPos(), tooltip("\n\n".join(map(cost_words, under))), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, theme.colour("border"))
            painter.setFont(theme.font(12))
            painter.setPen(theme.colour("muted"))
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(QRect(theme.MARGIN, 0, _CAPTION - 12, _HEIGHT), flags, self.accessibleName())
            for cell, cost in self._cells():
                _draw_cost(painter, cell, cost)


def _draw_cost(painter: QPainter, cell: QRect, cost: StartingCost) -> None:
    line, limit = QRect(cell.left(), 11, cell.width(), 18), cost.limit
    taken = draw_text(painter, line.adjusted(0, 0, -44, 0), cost.name, theme.font(12, strong=True), "text")
    tone = "bad" if limit.hurts else "text"
    draw_text(painter, line.adjusted(taken + 8, 0, 8, 0), f"{cost.tokens:,}", theme.font(12), tone)
    if limit.limit:
        share = min(1.0, limit.used / limit.limit)
        fill(painter, QRectF(line.left(), 32, line.width(), 6), "border", 3)
        fill(painter, QRectF(line.left(), 32, line.width() * share, 6), "bad" if limit.hurts else "accent", 3)
    else:
        draw_text(painter, line.translated(0, 16), tr("No limit is known"), theme.font(11), "muted")
