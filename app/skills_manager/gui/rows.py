"""The list that pages share: two-line rows with a state pill and a switch. Only visible rows cost anything."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QCursor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from skills_manager.gui import theme
from skills_manager.hub.types import visible

Index = QModelIndex | QPersistentModelIndex
T = TypeVar("T")
ROW_HEIGHT = 48
_SWITCH = QSize(32, 18)


class Row(NamedTuple):
    title: str
    text: str
    aside: str = ""
    pill: tuple[str, str] | None = None
    """Its text and the name of its theme colour."""
    on: bool | None = None


def draw_text(painter: QPainter, area: QRect, text: str, font: QFont, tone: str) -> int:
    """Shortens the text to fit, and returns the width drawn."""
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(visible(" ".join(text[:400].split())), Qt.TextElideMode.ElideRight, area.width())
    painter.setFont(font)
    painter.setPen(theme.colour(tone))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)
    return metrics.horizontalAdvance(shown)


def fill(painter: QPainter, area: QRect | QRectF, tone: str, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(tone))
    painter.drawRoundedRect(area, radius, radius)


def draw_pill(painter: QPainter, right: int, middle: int, text: str, tone: str) -> int:
    font = theme.font(11)
    width = QFontMetrics(font).horizontalAdvance(text) + 16
    area = QRect(right - width, middle - 9, width, 19)
    fill(painter, area, f"{tone}_soft", 9.5)
    draw_text(painter, area.adjusted(8, 0, 0, 0), text, font, tone)
    return width


def draw_background(painter: QPainter, view: QListView, index: Index, area: QRect) -> bool:
    """Returns whether the row is selected. The row with the keyboard's focus gets an outline.

    It asks the view, because the style option's flags need `QStyle`, which PySide is slow to load.
    """
    selected = view.selectionModel().isSelected(index)
    if selected or (view.underMouse() and view.indexAt(view.viewport().mapFromGlobal(QCursor.pos())) == index):
        fill(painter, area, "accent_soft" if selected else "hover", 6)
    by_keyboard = view.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    if by_keyboard and view.hasFocus() and view.currentIndex() == index:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.colour("accent"))
        painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
    return selected


def switch_area(area: QRect) -> QRect:
    return QRect(QPoint(area.left() + 20, area.center().y() - _SWITCH.height() // 2 + 1), _SWITCH)


def draw_switch(painter: QPainter, area: QRect, on: bool) -> None:
    track = switch_area(area)
    fill(painter, track, "accent" if on else "outline", 9)
    knob = QRect(track.left() + (16 if on else 2), track.top() + 2, 14, 14)
    fill(painter, knob, "on_accent" if on else "surface", 7)


class _Model(QStringListModel):
    """Qt's own model counts the rows: a view asks for that twice a row."""

    def __init__(self, describe: Callable[[str], Row], parent: QListView) -> None:
        super().__init__(parent)
        self.describe = describe
        self.keys: Sequence[str] = []

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (
            Qt.ItemDataRole.DisplayRole,
            Qt.ItemDataRole.AccessibleDescriptionRole,
            Qt.ItemDataRole.CheckStateRole,
        ):
            return None
        row = self.describe(self.keys[index.row()])
        if role == Qt.ItemDataRole.CheckStateRole:
            return None if row.on is None else Qt.CheckState.Checked if row.on else Qt.CheckState.Unchecked
        return row.title if role == Qt.ItemDataRole.DisplayRole else f"{row.text} {row.pill[0] if row.pill else ''}"


class Painted(QStyledItemDelegate):
    """Rows of one height, each drawn by a function that gets its area."""

    def __init__(self, view: QListView, height: int, draw: Callable[[QPainter, Index, QRect], None]) -> None:
        super().__init__(view)
        self._height, self._draw = height, draw

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, self._height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._draw(painter, index, option.rect)
        painter.restore()


class RowList(QListView, Generic[T]):
    """Items by key; `describe` turns one into its row. A click on its switch, or Space, flips it."""

    flipped = Signal(list, bool)
    moved = Signal()

    def __init__(self, name: str, describe: Callable[[T], Row], height: int = ROW_HEIGHT) -> None:
        super().__init__()
        self.items: dict[str, T] = {}
        self._model = _Model(lambda key: describe(self.items[key]), self)
        self.setModel(self._model)
        self.setItemDelegate(Painted(self, height, self._draw_row))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.selectionModel().currentChanged.connect(lambda *_: self.moved.emit())

    @property
    def keys(self) -> Sequence[str]:
        return self._model.keys

    @property
    def current(self) -> str | None:
        index = self.currentIndex()
        return self.keys[index.row()] if index.isValid() else None

    @property
    def current_item(self) -> T | None:
        return self.items.get(self.current or "")

    @property
    def selected(self) -> list[str]:
        spans = self.selectionModel().selection()
        return [
            key
            for number in range(spans.count())
            for key in self.keys[spans.at(number).top() : spans.at(number).bottom() + 1]
        ]

    def show_items(self, items: dict[str, T]) -> None:
        """The current row stays current, if it is still there."""
        self.items, keys = items, list(items)
        if keys != self.keys:
            current, position = self.current, self.verticalScrollBar().value()
            self._model.keys = keys
            self._model.setStringList([""] * len(keys))
            self.verticalScrollBar().setValue(position)
            if keys:
                self.go_to(current if current and current in keys else keys[0])
            else:
                self.moved.emit()
        self.viewport().update()

    def go_to(self, key: str) -> None:
        if key in self.keys:
            index = self._model.index(self.keys.index(key))
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def switch_of(self, key: str) -> QRect:
        return switch_area(self.visualRect(self._model.index(self.keys.index(key))))

    def _draw_row(self, painter: QPainter, index: Index, area: QRect) -> None:
        row = self._model.describe(self.keys[index.row()])
        draw_background(painter, self, index, area.adjusted(8, 1, -8, -1))
        left, right = area.left() + 20, area.right() - 18
        if row.on is not None:
            draw_switch(painter, area, row.on)
            left = switch_area(area).right() + 14
        if row.pill:
            right -= draw_pill(painter, right, area.center().y(), *row.pill) + 10
        line = QRect(left, area.top() + 6, right - left, 19)
        taken = draw_text(painter, line, row.title, theme.font(strong=True), "text")
        draw_text(painter, line.adjusted(taken + 8, 1, 0, 0), row.aside, theme.font(11), "muted")
        draw_text(painter, line.translated(0, 18), row.text, theme.font(12), "muted")

    def _flip(self, keys: list[str]) -> None:
        states = [self._model.describe(key).on for key in keys]
        if keys and None not in states:
            self.flipped.emit(keys, not all(states))
            self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        index = self.indexAt(point)
        on_switch = index.isValid() and switch_area(self.visualRect(index)).adjusted(-8, -10, 8, 10).contains(point)
        if on_switch and event.button() == Qt.MouseButton.LeftButton:
            self._flip([self.keys[index.row()]])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._flip(self.selected)
        else:
            super().keyPressEvent(event)
