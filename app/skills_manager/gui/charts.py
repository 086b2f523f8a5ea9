"""The Health page's labelled bars. Each chart also says what it shows in words, for screen readers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from skills_manager.gui import theme
from skills_manager.gui.rows import draw_text, fill
from skills_manager.gui.widgets import tooltip
from skills_manager.hub.health.reports import LISTING, SkillRow, StartingCost
from skills_manager.hub.language import later, tr, tr_count

_TOOL_HEIGHT, _LEGEND_HEIGHT, _SKILL_HEIGHT, _MOST_SKILLS = 56, 20, 24, 8
_PARTS = {
    "text": later("rules"),
    "accent": later("skills"),
    "unused": later("skills never used"),
    "faint": later("the rest"),
}
"""By the colour that each is drawn in."""


def _draw_right(painter: QPainter, area: QRect, text: str, tone: str) -> None:
    painter.setFont(theme.font(12))
    painter.setPen(theme.colour(tone))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)


def tokens_text(tokens: int) -> str:
    return tr("{n} tokens", n=f"{tokens:,}")


def uses_text(uses: int | None) -> str:
    if uses is None:
        return tr("use unknown")
    return tr_count(uses, "{n} use", "{n} uses") if uses else tr("never used")


class ToolBar(NamedTuple):
    name: str
    tokens: int
    parts: dict[str, float]
    """Tokens, by their key in `_PARTS`."""
    limit: str
    hurts: bool


def _bar(cost: StartingCost, rows: Sequence[SkillRow]) -> ToolBar:
    listed, parts = [row for row in rows if cost.tool in row.tools and row.listing], cost.parts
    unused = parts.skills * sum(row.listing for row in listed if row.uses == 0) / (sum(r.listing for r in listed) or 1)
    rules = parts.instructions + parts.rules
    sizes = rules, parts.skills - unused, unused, cost.tokens - rules - parts.skills
    return ToolBar(cost.name, cost.tokens, dict(zip(_PARTS, sizes, strict=True)), _limit_text(cost), cost.limit.hurts)


def _limit_text(cost: StartingCost) -> str:
    limit = cost.limit
    if not limit.limit:
        return tr("No limit is known")
    share = f"{limit.used / limit.limit:.0%}"
    if limit.what != LISTING:
        return tr("{file} is at {share} of the tool's limit", file=limit.what, share=share)
    text = tr("Its list of skills is at {share} of the tool's limit", share=share)
    return text + (" · " + tr("{n} cut short or left out", n=len(limit.cut)) if limit.cut else "")


class ToolBars(QWidget):
    """What a conversation starts with in each tool, and how near the tool is to its own limit."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Tokens in every conversation"))
        self.bars: list[ToolBar] = []

    def show_costs(self, costs: Sequence[StartingCost], rows: Sequence[SkillRow]) -> None:
        self.bars = [_bar(cost, rows) for cost in costs]
        self.setAccessibleDescription("; ".join(f"{b.name}: {tokens_text(b.tokens)}. {b.limit}" for b in self.bars))
        rules = [f"{cost.name}: {cost.limit.rule}" for cost in costs if cost.limit.limit]
        self.setToolTip(tooltip("\n".join([tr("The rest is commands, subagents and MCP servers."), *rules])))
        self.setFixedHeight(_TOOL_HEIGHT * len(costs) + _LEGEND_HEIGHT)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        most = max((bar.tokens for bar in self.bars), default=0) or 1
        with QPainter(self) as painter:
            for number, bar in enumerate(self.bars):
                line = QRect(0, number * _TOOL_HEIGHT, self.width(), 18)
                draw_text(painter, line.adjusted(0, 0, -90, 0), bar.name, theme.font(12, strong=True), "text")
                _draw_right(painter, line, tokens_text(bar.tokens), "text")
                self._draw_parts(painter, QRectF(0, line.top() + 20, self.width(), 10), bar, most)
                draw_text(painter, line.translated(0, 31), bar.limit, theme.font(11), "bad" if bar.hurts else "muted")
            left, top = 0, self.height() - _LEGEND_HEIGHT
            for tone, text in _PARTS.items():
                if any(bar.parts[tone] for bar in self.bars):
                    fill(painter, QRect(left, top + 6, 8, 8), tone, 2)
                    area = QRect(left + 12, top, self.width() - left - 12, _LEGEND_HEIGHT)
                    left += 24 + draw_text(painter, area, tr(text), theme.font(12), "muted")

    def _draw_parts(self, painter: QPainter, track: QRectF, bar: ToolBar, most: int) -> None:
        outline, left = QPainterPath(), 0.0
        outline.addRoundedRect(track, 3, 3)
        painter.setClipPath(outline)
        fill(painter, track, "muted_soft", 0)
        for tone, tokens in bar.parts.items():
            fill(painter, QRectF(left, track.top(), width := track.width() * tokens / most, track.height()), tone, 0)
            left += width
        painter.setClipping(False)


class SkillBars(QWidget):
    """The costliest skills, each with its use."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Costliest skills"))
        self.rows: list[SkillRow] = []

    def show_rows(self, dearest_first: Sequence[SkillRow]) -> None:
        self.rows = [row for row in dearest_first[:_MOST_SKILLS] if row.listing]
        words = (f"{row.name}: {tokens_text(row.listing)}, {uses_text(row.uses)}" for row in self.rows)
        self.setAccessibleDescription("; ".join(words))
        self.setFixedHeight(_SKILL_HEIGHT * len(self.rows))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, names = QFontMetrics(theme.font(12)), self.width() // 3
        uses = 12 + max((metrics.horizontalAdvance(uses_text(row.uses)) for row in self.rows), default=0)
        room = self.width() - names - uses - 48
        with QPainter(self) as painter:
            for number, row in enumerate(self.rows):
                line = QRect(0, number * _SKILL_HEIGHT, self.width(), _SKILL_HEIGHT)
                draw_text(painter, QRect(0, line.top(), names - 8, line.height()), row.name, theme.font(), "text")
                bar = QRectF(names, line.top() + 7, max(3, room * row.listing / self.rows[0].listing), 11)
                fill(painter, bar, "unused" if row.uses == 0 else "accent", 3)
                _draw_right(painter, line.adjusted(0, 0, -uses, 0), f"{row.listing:,}", "text")
                _draw_right(painter, line, uses_text(row.uses), "muted")
