"""The table of packs: painted rows under headings that sort. Only the visible rows cost anything."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView, QToolTip

from skills_manager.gui import theme
from skills_manager.gui.pages.pack_lines import Badge, Line, Order, PackLines
from skills_manager.gui.rows import Index, Row, RowList, draw_background, draw_switch, draw_text, fill, switch_area
from skills_manager.gui.widgets import button, tooltip
from skills_manager.hub.language import later, tr
from skills_manager.hub.views import ToolView

_HEIGHT, _HEADINGS_HEIGHT, _NAME_LEFT, _RIGHT_MARGIN, _GAP = 44, 26, 64, 22, 10
_BADGE, _MOST_BADGES, _NARROWEST_NAME = 23, 6, 170
_HEADINGS: dict[Order, tuple[str, str]] = {
    "name": (later("Name"), ""),
    "tools": (later("Tools"), later("A filled badge is a tool that gets the pack.")),
    "from": (later("From"), ""),
    "tokens": (later("Tokens"), later("What the pack adds to every conversation while it is on.")),
    "used": (later("Last used"), later("From the tools' own logs. A dash means that no log would show it.")),
}
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _letters(tool: ToolView) -> str:
    words = tool.name.split()
    return tool.badge or (words[0][0] + words[1][0] if len(words) > 1 else tool.name[:2]).upper()


def _cells(row: QRect, width: int, tools: int) -> dict[Order, QRect]:
    """The columns of a row, in a table of this width. Those that would squeeze the name too much are left out."""
    widths: dict[Order, int] = {"tools": max(48, min(tools, _MOST_BADGES) * _BADGE + 4)} if tools else {}
    widths |= {"from": 92, "tokens": 56, "used": 74}
    spare: Order
    for spare in ("from", "used", "tokens"):
        if width - _RIGHT_MARGIN - _NAME_LEFT - sum(widths.values()) - _GAP * len(widths) < _NARROWEST_NAME:
            del widths[spare]
    cells, right = {}, width - _RIGHT_MARGIN
    for name in reversed(widths):
        cells[name] = QRect(right - widths[name], row.top(), widths[name], row.height())
        right -= widths[name] + _GAP
    cells["name"] = QRect(_NAME_LEFT, row.top(), right - _NAME_LEFT, row.height())
    return cells


def _draw_switch(painter: QPainter, row: QRect, line: Line) -> None:
    """An inherited one is hollow, so that colour is not its only sign."""
    if line.switch == "inherited":
        track = switch_area(row)
        fill(painter, track, "accent", 9)
        fill(painter, track.adjusted(1, 1, -1, -1), "accent_soft", 8)
        fill(painter, QRect(track.left() + 18, track.top() + 4, 10, 10), "accent", 5)
    else:
        draw_switch(painter, row, line.switch == "on")


def _draw_name(painter: QPainter, cell: QRect, line: Line) -> None:
    font, top = theme.font(11), QRect(cell.left(), cell.top() + 4, cell.width(), 19)
    chips = [chip for chip in ((line.kind, "muted"), line.state) if chip and chip[0]]
    widths = [QFontMetrics(font).horizontalAdvance(text) + 14 for text, _ in chips]
    room = max(70, top.width() - sum(widths) - 6 * len(chips))
    name = QRect(top.topLeft(), QSize(room, top.height()))
    left = top.left() + draw_text(painter, name, line.name, theme.font(strong=True), "text")
    for (text, tone), width in zip(chips, widths, strict=True):
        chip = QRect(left + 6, top.top() + 2, width, 16)
        if chip.right() <= cell.right() + _GAP:
            fill(painter, chip, f"{tone}_soft", 8)
            draw_text(painter, chip.adjusted(7, 0, 0, 0), text, font, tone)
            left = chip.right()
    draw_text(painter, top.translated(0, 17), line.summary, theme.font(12), "muted")


def _grouped(badges: list[Badge]) -> list[list[Badge]]:
    """One badge for each tool. With too many, the last stands for all the rest."""
    alone = len(badges) if len(badges) <= _MOST_BADGES else _MOST_BADGES - 1
    return [[badge] for badge in badges[:alone]] + ([badges[alone:]] if badges[alone:] else [])


def _draw_badges(painter: QPainter, cell: QRect, badges: list[Badge]) -> None:
    painter.setFont(theme.font(9, strong=True))
    for number, group in enumerate(_grouped(badges)):
        area = QRectF(cell.left() + number * _BADGE, cell.center().y() - 8, _BADGE - 2, 18)
        getting = sum(not badge.why_not for badge in group)
        fill(painter, area, "text" if getting else "outline", 4)
        if not getting:
            fill(painter, area.adjusted(1, 1, -1, -1), "surface", 3)
        painter.setPen(theme.colour("surface" if getting else "faint"))
        text = _letters(group[0].tool) if len(group) == 1 else f"+{getting or len(group)}"
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


class PackList(RowList[str]):
    opened = Signal()
    """Enter, or a double click beside the switch."""

    def __init__(self, lines: PackLines) -> None:
        self.lines = lines
        super().__init__(tr("Packs"), self._spoken, _HEIGHT)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)

    def _draw_row(self, painter: QPainter, index: Index, area: QRect) -> None:
        line = self.lines.line(self.keys[index.row()])
        cells = self.cells(area)
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, theme.colour("hover"))
        draw_background(painter, self, index, area.adjusted(6, 0, -4, -1))
        _draw_switch(painter, area, line)
        _draw_name(painter, cells["name"], line)
        if "tools" in cells:
            _draw_badges(painter, cells["tools"], line.badges)
        if "from" in cells:
            draw_text(painter, cells["from"], line.source, theme.font(12), "muted")
        figures: dict[Order, tuple[str, str]] = {"tokens": (line.tokens, "text"), "used": (line.used, "muted")}
        painter.setFont(theme.font(12))
        for name in figures.keys() & cells:
            painter.setPen(theme.colour(figures[name][1]))
            painter.drawText(cells[name], _RIGHT, figures[name][0])

    def _spoken(self, key: str) -> Row:
        """The row for a screen reader."""
        line = self.lines.line(key)
        parts = [line.kind, _switch_words(line), line.summary, *(badge.words for badge in line.badges), line.source]
        parts += [f"{tr('Tokens')} {line.tokens}", f"{tr('Last used')} {line.used}"]
        return Row(line.name, " · ".join(filter(None, parts)), pill=line.state, on=line.switch != "off")

    def cells(self, row: QRect) -> dict[Order, QRect]:
        return _cells(row, self.width(), len(self.lines.tools))

    def tip_at(self, point: QPoint) -> str:
        if not (index := self.indexAt(point)).isValid():
            return ""
        line, cells = self.lines.line(self.keys[index.row()]), self.cells(self.visualRect(index))
        under = next((name for name, cell in cells.items() if cell.contains(point)), None)
        if under == "tools":
            groups = _grouped(line.badges)[(point.x() - cells[under].left()) // _BADGE :]
            return "\n".join(badge.words for badge in groups[0]) if groups else ""
        if under == "name":
            return f"{line.name}\n{line.summary}"
        if under:
            return line.source if under == "from" else tr(_HEADINGS[under][1])
        return _switch_words(line) if point.x() < _NAME_LEFT else ""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self.tip_at(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.position().x() < _NAME_LEFT:
            super().mouseDoubleClickEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton and self.indexAt(event.position().toPoint()).isValid():
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)


def _switch_words(line: Line) -> str:
    return tr("On here because it is on Everywhere.") if line.switch == "inherited" else ""


class Headings(QFrame):
    """A second press on a heading turns its order round."""

    sorted = Signal()

    def __init__(self, table: PackList) -> None:
        super().__init__()
        self.setObjectName("tabs")
        self.setFixedHeight(_HEADINGS_HEIGHT)
        self._table, self.descending = table, False
        self.order: Order = "name"
        self.buttons = {name: button(tr(text), partial(self._sort, name)) for name, (text, _) in _HEADINGS.items()}
        for name, heading in self.buttons.items():
            heading.setParent(self)
            heading.setProperty("role", "figures" if name in ("tokens", "used") else "column")
            heading.setAccessibleName(tr("Sort by: {column}", column=heading.text()))
            heading.setToolTip(tooltip(tr(_HEADINGS[name][1])))

    def _sort(self, order: Order) -> None:
        self.descending = not self.descending if order == self.order else order not in ("name", "from")
        self.order = order
        self.arrange()
        self.sorted.emit()

    def arrange(self) -> None:
        cells = _cells(QRect(0, 0, 0, _HEADINGS_HEIGHT - 1), self.width(), len(self._table.lines.tools))
        for name, heading in self.buttons.items():
            heading.setText(tr(_HEADINGS[name][0]) + ((" ↓" if self.descending else " ↑") * (name == self.order)))
            heading.setVisible(name in cells)
            heading.setGeometry(cells.get(name, QRect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
