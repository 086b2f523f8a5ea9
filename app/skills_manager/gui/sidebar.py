"""The sidebar: pages, projects and sets, and at its foot what needs the user and Settings."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeySequence, QPainter, QPen, QPolygon
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QMenu,
)

from skills_manager.gui import icons, theme
from skills_manager.gui.layouts import STRETCH, column, row, scrolled
from skills_manager.gui.rows import Index, Painted, draw_background, draw_pill, draw_text, fill
from skills_manager.gui.widgets import button, label, tooltip
from skills_manager.hub.language import tr

_HEIGHT = 30


class Entry(NamedTuple):
    key: str
    text: str
    icon: str
    number: int = 0
    tone: str = ""
    """The theme colour of the number, or of a status dot where there is no number."""
    hint: str = ""
    note: str = ""
    """Words in place of the number."""


def _draw_dot(painter: QPainter, middle: QPoint, tone: str) -> None:
    """A disc, a ring or a triangle, so that colour is not the only sign."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour("faint" if tone == "muted" else tone), 2 if tone == "warning" else 1))
    painter.setBrush(theme.colour(tone) if tone in ("good", "bad") else Qt.BrushStyle.NoBrush)
    if tone == "bad":
        painter.drawPolygon(QPolygon([middle + QPoint(0, -4), middle + QPoint(5, 4), middle + QPoint(-5, 4)]))
    else:
        painter.drawEllipse(middle, 4, 4)


class Section(QListWidget):
    chosen = Signal(str)

    def __init__(
        self, name: str, fill_menu: Callable[[QMenu, str], None] | None = None, *, quiet: bool = False
    ) -> None:
        """In a `quiet` one the chosen row is grey, so that only the page in front stands out."""
        super().__init__()
        self.quiet = quiet
        self.entries: list[Entry] = []
        self.setAccessibleName(name)
        self.setItemDelegate(Painted(self, _HEIGHT, self._draw_row))
        self.setMouseTracking(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._selected)
        self._fill_menu = fill_menu
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)

    def _draw_row(self, painter: QPainter, index: Index, area: QRect) -> None:
        entry, area = self.entries[index.row()], area.adjusted(0, 1, 0, -1)
        selected = draw_background(painter, self, index, area)
        if selected and self.quiet:
            fill(painter, area.adjusted(1, 1, -1, -1), "muted_soft", 5)
        stands_out = selected and not self.quiet
        middle, right = area.center().y(), area.right() - 8
        icons.icon(entry.icon, "accent" if stands_out else "muted").paint(
            painter, QRect(area.left() + 10, middle - 7, 16, 16)
        )
        figure = entry.note or (f"{entry.number:,}" if entry.number else "")
        if figure and entry.tone:
            right -= draw_pill(painter, right, middle, figure, entry.tone)
        elif figure:
            width = QFontMetrics(theme.font(12)).horizontalAdvance(figure) + 2
            right -= draw_text(
                painter, QRect(right - width, area.top(), width, area.height()), figure, theme.font(12), "muted"
            )
        elif entry.tone:
            _draw_dot(painter, QPoint(right - 5, middle + 1), entry.tone)
            right -= 18
        text = QRect(area.left() + 36, area.top(), right - area.left() - 40, area.height())
        draw_text(painter, text, entry.text, theme.font(strong=selected), "accent" if stands_out else "text")

    def _selected(self) -> None:
        if items := self.selectedItems():
            self.chosen.emit(self.entries[self.row(items[0])].key)

    def _open_menu(self, point: QPoint) -> None:
        index = self.indexAt(point)
        if self._fill_menu and index.isValid():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._fill_menu(menu, self.entries[index.row()].key)
            menu.popup(self.viewport().mapToGlobal(point))

    def show_entries(self, entries: list[Entry], current: str | None) -> None:
        self.blockSignals(True)
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        self.entries = entries
        for number, entry in enumerate(entries):
            item = self.item(number) or QListWidgetItem(self)
            item.setText(entry.text)
            item.setToolTip(tooltip(entry.hint))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, entry.hint or entry.note)
            if entry.key == current:
                self.setCurrentRow(number)
            item.setSelected(entry.key == current)
        self.blockSignals(False)
        self.setFixedHeight(_HEIGHT * len(entries))
        self.setVisible(bool(entries))
        self.viewport().update()


class Sidebar(QFrame):
    def __init__(
        self,
        sets: Section,
        scopes: Section,
        new_set: Callable[[], None],
        add_project: Callable[[], None],
        set_up: Callable[[], None],
        open_palette: Callable[[], None],
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(200)
        self.pages, self.sets, self.scopes = Section(tr("Pages")), sets, scopes
        self.foot = Section(tr("More pages"))
        self.new_set = button("", new_set, role="quiet", icon="plus", name=tr("New set"))
        self.add_project = button("", add_project, role="quiet", icon="plus", name=tr("Add a project"))
        self.set_up = button("", set_up, role="quiet", icon="help", name=tr("Set up your tools"))
        keys = QKeySequence("Ctrl+K").toString(QKeySequence.SequenceFormat.NativeText)
        self.go = button(keys, open_palette, role="hint", icon="search", name=tr("Go to or run"))
        logo = QLabel()
        logo.setPixmap(icons.app_icon().pixmap(26, 26))
        lists = column(self.pages, margins=(10, 0), gap=0)
        for title, add, section in ((tr("Projects"), self.add_project, scopes), (tr("Sets"), self.new_set, sets)):
            heading = row(label(title, "section"), STRETCH, add, margins=(10, 10, 0, 0))
            lists.addLayout(heading)
            lists.addWidget(section)
        lists.addStretch()
        area = scrolled(lists)
        top = row(logo, label("Skills Manager", "heading"), STRETCH, gap=8, margins=(18, 15, 4, 14))
        foot = column(self.foot, row(self.go, STRETCH, self.set_up), margins=(10, 8), gap=2)
        self.setLayout(column(top, area, foot, gap=0))
