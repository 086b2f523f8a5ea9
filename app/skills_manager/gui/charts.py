"""The Health page's two charts. Each also says what it shows in words, for screen readers."""

from __future__ import annotations

import math

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from skills_manager.gui import theme
from skills_manager.gui.rows import draw_text, fill
from skills_manager.gui.widgets import tooltip
from skills_manager.hub.health.reports import SkillRow, ToolBar
from skills_manager.hub.language import later, tr

_BAR_HEIGHT = 54
_UNITS = {"characters": later("characters"), "tokens": later("tokens"), "bytes": later("bytes")}


class CostAgainstUse(QWidget):
    """A dot for each skill. Costly skills that are never used are rings at the bottom right."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Tokens against use"))
        self.setMouseTracking(True)
        self.setMinimumHeight(170)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.rows: list[SkillRow] = []

    def show_rows(self, rows: list[SkillRow]) -> None:
        self.rows = rows
        dearest = sorted(rows, key=lambda row: -row.listing)[:5]
        self.setAccessibleDescription("; ".join(map(_words, dearest)))
        self.update()

    @property
    def _plot(self) -> QRect:
        return self.rect().adjusted(40, 12, -16, -40)

    def _scale(self) -> tuple[int, int]:
        return max((row.listing for row in self.rows), default=0) or 1, max(
            (row.uses or 0 for row in self.rows), default=0
        ) or 1

    def _points(self) -> list[tuple[QPointF, SkillRow]]:
        """Use is on a square-root scale, or one much-used skill would flatten the rest."""
        (tokens, uses), plot = self._scale(), self._plot
        return [
            (
                QPointF(
                    plot.left() + plot.width() * row.listing / tokens,
                    plot.bottom() - plot.height() * math.sqrt((row.uses or 0) / uses),
                ),
                row,
            )
            for row in self.rows
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        (tokens, uses), plot, font = self._scale(), self._plot, theme.font(11)
        with QPainter(self) as painter:
            for share in (0, 0.5, 1):
                x, y = plot.left() + int(plot.width() * share), plot.bottom() - int(plot.height() * share)
                fill(painter, QRect(plot.left(), y, plot.width(), 1), "border", 0)
                draw_text(
                    painter, QRect(x - 10, plot.bottom() + 7, 60, 16), f"{round(tokens * share):,}", font, "muted"
                )
                if share != 0.5 or uses >= 4:
                    draw_text(painter, QRect(0, y - 8, 34, 16), f"{round(uses * share * share):,}", font, "muted")
            known = any(row.uses is not None for row in self.rows)
            legend = (
                tr("Tokens a conversation → · ↑ uses · a ring was never used")
                if known
                else tr("Tokens a conversation → · use is unknown: there are no logs")
            )
            draw_text(painter, QRect(plot.left() - 10, plot.bottom() + 23, plot.width(), 16), legend, font, "muted")
            for point, row in self._points():
                colour = theme.colour("faint" if row.uses is None else "accent" if row.uses else "warning")
                painter.setPen(colour)
                colour.setAlphaF(0 if row.uses == 0 else 0.6)
                painter.setBrush(colour)
                painter.drawEllipse(point, 4.5, 4.5)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        near = [row for point, row in self._points() if (point - event.position()).manhattanLength() < 9]
        QToolTip.showText(event.globalPosition().toPoint(), tooltip("\n".join(map(_words, near[:8]))), self)


def _words(row: SkillRow) -> str:
    return tr(
        "{name}: {tokens} tokens, {uses} uses",
        name=row.name,
        tokens=f"{row.listing:,}",
        uses="?" if row.uses is None else row.uses,
    )


class BudgetBars(QWidget):
    """Each tool's listing against its own limit, where one is known."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Listing budgets"))
        self.bars: list[ToolBar] = []

    def show_bars(self, bars: list[ToolBar]) -> None:
        self.bars = bars
        self.setAccessibleDescription("; ".join(f"{bar.name}: {_figures(bar)}" for bar in bars))
        self.setFixedHeight(_BAR_HEIGHT * len(bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for number, bar in enumerate(self.bars):
                line = QRect(0, number * _BAR_HEIGHT, self.width(), 18)
                taken = draw_text(painter, line, bar.name, theme.font(12, strong=True), "text")
                totals = tr("{skills} skills · {tokens} tokens", skills=f"{bar.skills:,}", tokens=f"{bar.total:,}")
                draw_text(painter, line.adjusted(taken + 8, 0, 0, 0), totals, theme.font(11), "muted")
                track, whole = QRectF(0, line.top() + 21, self.width(), 6), max(bar.used, bar.limit)
                fill(painter, track, "border", 3)
                if bar.limit:
                    for share, tone in ((bar.used / whole, "bad"), (min(bar.used, bar.limit) / whole, "accent")):
                        fill(painter, QRectF(0, track.top(), track.width() * share, 6), tone, 3)
                draw_text(painter, line.translated(0, 28), _figures(bar), theme.font(11), "bad" if bar.cut else "muted")


def _figures(bar: ToolBar) -> str:
    if not bar.limit:
        return tr("No limit is known")
    cut = " · " + tr("{n} cut or dropped", n=len(bar.cut)) if bar.cut else ""
    return f"{bar.used:,} / {bar.limit:,} {tr(_UNITS[bar.unit])}{cut}"
