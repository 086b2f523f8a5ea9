"""Small building blocks. Each shows text as text, never as markup, and spells out its control codes."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QWidget,
)

from skills_manager.gui import icons
from skills_manager.gui.layouts import STRETCH, column, frame, row
from skills_manager.hub.types import visible


class _PlainLabel(QLabel):
    def __init__(self, role: str = "", text: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        super().setText(visible(text))
        self.setProperty("role", role)
        if wrap:
            self.setWordWrap(True)
            self.setMinimumWidth(1)
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def setText(self, text: str) -> None:
        super().setText(visible(text))


class Remark(_PlainLabel):
    """Wrapped text that takes no room while it is empty."""

    def __init__(self, role: str = "warning") -> None:
        super().__init__(role, wrap=True)
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    return _PlainLabel(role, text, wrap=wrap)


class ShortLabel(_PlainLabel):
    """One line that is cut with an ellipsis rather than widen the window."""

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Button(QPushButton):
    def retitle(self, text: str) -> None:
        """For screen readers too."""
        self.setText(literal(text))
        self.setAccessibleName(text)


def button(
    text: str, clicked: Callable[[], object] | None = None, *, role: str = "", icon: str = "", name: str = ""
) -> Button:
    """One with no text needs a `name`, for its tooltip and for screen readers."""
    made = Button((" " if icon and text else "") + literal(text))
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


def choice_box(name: str, chosen: Callable[[], object], *, shrinks: bool = False) -> QComboBox:
    """`chosen` hears only of the user's choices. One that `shrinks` is not as wide as its longest choice."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.activated.connect(lambda _: chosen())
    if shrinks:
        made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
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
