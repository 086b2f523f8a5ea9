"""Putting widgets together: in rows, columns, stacks and tabs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from skills_manager.gui import theme

STRETCH = None
Item = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)
Margins = tuple[int, int] | tuple[int, int, int, int]
"""Left and right, then top and bottom. Or all four: left, top, right, bottom."""


def _filled(box: Box, items: tuple[Item, ...], margins: Margins, gap: int, grows: Item) -> Box:
    """`grows` is the item that takes the spare room."""
    box.setContentsMargins(*(margins if len(margins) == 4 else (*margins, *margins)))
    box.setSpacing(gap)
    for item in items:
        if item is None:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grows))
        else:
            box.addWidget(item, int(item is grows))
    return box


def row(*items: Item, margins: Margins = (0, 0), gap: int = theme.GAP, grows: Item = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, gap, grows)


def column(*items: Item, margins: Margins = (0, 0), gap: int = theme.GAP, grows: Item = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, gap, grows)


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


def stacked(*widgets: QWidget) -> QStackedWidget:
    """One of them shows at a time, at first the first."""
    made = QStackedWidget()
    for widget in widgets:
        made.addWidget(widget)
    return made


def tabs(name: str) -> QTabWidget:
    made, bar = QTabWidget(), QTabBar()
    bar.setAccessibleName(name)
    bar.setDrawBase(False)
    made.setTabBar(bar)
    bar.setExpanding(False)
    return made
