"""The list of results: a name with its marks, one line, the source, the tokens, and a button."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from skills_manager.gui import theme
from skills_manager.gui.discover.found import Found
from skills_manager.gui.rows import Index, Row, RowList, draw_background, draw_pill, draw_text
from skills_manager.hub.language import tr

_RIGHT, _CENTRE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignCenter


def _columns(area: QRect) -> tuple[QRect, QRect, QRect, QRect]:
    """The name, the source, the tokens and the button."""
    top, height, source_width = area.top(), area.height(), min(150, area.width() // 6)
    button = QRect(area.right() - theme.MARGIN - 54, area.center().y() - 12, 54, 26)
    tokens = QRect(button.left() - 72, top, 54, height)
    source = QRect(tokens.left() - source_width, top, source_width, height)
    return QRect(theme.MARGIN, top, source.left() - theme.MARGIN - 12, height), source, tokens, button


class Results(RowList[Found]):
    taken = Signal()
    """The current row's button was clicked, or Enter pressed."""

    def __init__(self, have: Callable[[Found], str]) -> None:
        """`have` gives a result's id in the library, or ''."""
        super().__init__(tr("Results"), self._describe)
        self.have = have

    def _draw_row(self, painter: QPainter, index: Index, area: QRect) -> None:
        found = self.items[self.keys[index.row()]]
        name, source, tokens, button = _columns(area)
        painter.fillRect(name.left(), area.bottom(), button.right() - name.left(), 1, theme.colour("hover"))
        draw_background(painter, self, index, area.adjusted(8, 0, -8, -1))
        line = QRect(name.left(), area.top() + 5, name.width(), 19)
        left = line.left() + draw_text(painter, line, found.name, theme.font(strong=True), "text") + 8
        metrics = QFontMetrics(theme.font(11))
        for text, tone in self.marks(found):
            if (room := line.right() - left - 16) > 30:
                shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
                left += metrics.horizontalAdvance(shown) + 16
                draw_pill(painter, left, line.center().y(), shown, tone)
                left += 4
        draw_text(painter, line.translated(0, 19), found.line, theme.font(12), "muted")
        draw_text(painter, source, found.source, theme.font(12), "muted")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(theme.colour("surface"))
        painter.setPen(theme.colour("outline"))
        painter.drawRoundedRect(QRectF(button).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        painter.setPen(theme.colour("text"))
        painter.drawText(button, _CENTRE, tr("Open") if self.have(found) else tr("Add"))
        painter.setFont(theme.font())
        painter.drawText(tokens, _RIGHT, "" if found.tokens is None else f"{found.tokens:,}")

    def marks(self, found: Found) -> list[tuple[str, str]]:
        return [(tr("in your library"), "good")] * bool(self.have(found)) + list(found.marks)

    def _describe(self, found: Found) -> Row:
        """For screen readers."""
        tokens = "" if found.tokens is None else tr("{n} tokens", n=found.tokens)
        marks = (text for text, _ in self.marks(found))
        return Row(found.name, " · ".join(filter(None, [found.line, *marks, found.source, tokens])))

    def button_of(self, key: str) -> QRect:
        return _columns(self.visualRect(self.model().index(self.keys.index(key), 0)))[3]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        is_on_button = self.current and self.button_of(self.current).contains(event.position().toPoint())
        if is_on_button and event.button() == Qt.MouseButton.LeftButton:
            self.taken.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has done it."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.current and not event.isAutoRepeat():
            self.taken.emit()


class Headings(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.setFixedHeight(28)
        results.verticalScrollBar().rangeChanged.connect(lambda *_: self.update())

    def paintEvent(self, event: QPaintEvent) -> None:
        name, source, tokens, _ = _columns(QRect(0, 0, self._results.viewport().width(), self.height() - 2))
        with QPainter(self) as painter:
            draw_text(painter, name, tr("Name"), theme.font(11), "muted")
            draw_text(painter, source, tr("From"), theme.font(11), "muted")
            painter.drawText(tokens, _RIGHT, tr("Tokens"))
            painter.fillRect(0, self.height() - 3, self.width(), 1, theme.colour("border"))
