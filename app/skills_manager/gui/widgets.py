"""Small building blocks. Each shows text as text, never as markup, and spells out its control codes."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from skills_manager.gui import icons, theme
from skills_manager.hub.types import visible

STRETCH = None
Item = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)


def _filled(box: Box, items: tuple[Item, ...], margins: tuple[int, int], gap: int) -> Box:
    box.setContentsMargins(margins[0], margins[1], margins[0], margins[1])
    box.setSpacing(gap)
    for item in items:
        if item is None:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def row(*items: Item, margins: tuple[int, int] = (0, 0), gap: int = theme.GAP) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, gap)


def column(*items: Item, margins: tuple[int, int] = (0, 0), gap: int = theme.GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, gap)


def frame(layout: QLayout, name: str = "") -> QFrame:
    made = QFrame()
    made.setObjectName(name)
    made.setLayout(layout)
    return made


def scrolled(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(frame(layout, "scrolled"))
    return area


def tab_in_layout_order(root: QWidget) -> None:
    """Tab goes through widgets in the order that they were added, which is wrong for rows that come later."""

    def inside(layout: QLayout | None) -> Iterator[QWidget]:
        for item in filter(None, (layout.itemAt(number) for number in range(layout.count()))) if layout else ():
            widget = item.widget()
            if isinstance(widget, QScrollArea):
                widget = widget.widget()
            if widget and widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
                yield widget
            yield from inside(widget.layout() if widget else item.layout())

    for first, second in pairwise(inside(root.layout())):
        QWidget.setTabOrder(first, second)


def split(left: QWidget, right: QWidget, sizes: tuple[int, int]) -> QSplitter:
    made = QSplitter()
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    for index, widget in enumerate((left, right)):
        made.addWidget(widget)
        made.setStretchFactor(index, sizes[index])
    made.setSizes(list(sizes))
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return made


class _PlainLabel(QLabel):
    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def setText(self, text: str) -> None:
        super().setText(visible(text))


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = _PlainLabel(role)
    made.setText(text)
    if wrap:
        made.setWordWrap(True)
        made.setMinimumWidth(1)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


class ShortLabel(_PlainLabel):
    """One line that is cut with an ellipsis rather than widen the window."""

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def button(
    text: str, clicked: Callable[[], object] | None = None, *, role: str = "", icon: str = "", name: str = ""
) -> QPushButton:
    """One with no text needs a `name`, for its tooltip and for screen readers."""
    made = QPushButton((" " if icon and text else "") + literal(text))
    made.setProperty("role", role)
    made.setAccessibleName(name or text)
    made.setToolTip(tooltip(name))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    if icon:
        made.setIcon(icons.icon(icon, "on_accent" if role == "primary" else "muted"))
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def menu_button(made: QPushButton, fill: Callable[[QMenu], None]) -> QPushButton:
    """Its menu is built from the present state each time that it opens."""
    made.setMenu(live_menu(QMenu(made), fill))
    return made


def live_menu(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    def rebuild() -> None:
        menu.clear()
        for inner in menu.findChildren(QMenu):
            inner.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(rebuild)
    return menu


def action(menu: QMenu, text: str, chosen: Callable[[], object] | None, *, checked: bool | None = None) -> QAction:
    made = menu.addAction(literal(text))
    made.setEnabled(chosen is not None)
    made.setCheckable(checked is not None)
    made.setChecked(bool(checked))
    if chosen:
        made.triggered.connect(lambda: chosen())
    return made


def chips(parent: QWidget, texts: list[str], chosen: Callable[[], object]) -> tuple[QButtonGroup, QHBoxLayout]:
    group, box = QButtonGroup(parent), row(gap=6)
    for number, text in enumerate(texts):
        chip = button(text, role="chip")
        chip.setCheckable(True)
        chip.setChecked(not number)
        group.addButton(chip, number)
        box.addWidget(chip)
    group.idClicked.connect(lambda _: chosen())
    return group, box


def tabs(name: str) -> QTabWidget:
    made, bar = QTabWidget(), QTabBar()
    bar.setAccessibleName(name)
    bar.setDrawBase(False)
    made.setTabBar(bar)
    bar.setExpanding(False)
    return made


def offer(box: QComboBox, choices: Mapping[Any, str]) -> None:
    """Replaces the choices, and keeps the current one if it is still there."""
    if box.property("choices") != (listed := repr(choices)):
        chosen = box.currentData()
        box.setProperty("choices", listed)
        box.clear()
        for key, text in choices.items():
            box.addItem(visible(text), key)
        box.setCurrentIndex(max(0, box.findData(chosen)))


def search_box(placeholder: str, typed: Callable[[], object]) -> QLineEdit:
    made = QLineEdit()
    made.setPlaceholderText(placeholder)
    made.setAccessibleName(placeholder)
    made.setClearButtonEnabled(True)
    made.addAction(icons.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    made.textChanged.connect(lambda _: typed())
    return made


def empty_state(icon: str, title: str, text: str, *buttons: QPushButton) -> QFrame:
    picture, heading, advice = QLabel(), label(title, "heading"), label(text, "muted", wrap=True)
    picture.setPixmap(icons.icon(icon, "faint", 48).pixmap(48, 48))
    for part in (picture, heading, advice):
        part.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return frame(
        column(STRETCH, picture, heading, advice, row(STRETCH, *buttons, STRETCH), STRETCH, margins=(40, 20), gap=12)
    )


def literal(text: str) -> str:
    """Escapes `&`, which marks a shortcut in buttons and menus."""
    return visible(" ".join(text.split())).replace("&", "&&")


def tooltip(text: str) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(visible(text))}</p>" if text else ""


def open_folder(path: str) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
