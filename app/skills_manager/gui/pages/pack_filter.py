"""A button that shows one choice and drops down the others."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QPushButton

from skills_manager.gui import icons
from skills_manager.gui.widgets import action, literal, menu_button

_LONGEST = 90


def with_arrow(made: QPushButton) -> QPushButton:
    made.setIcon(icons.icon("down"))
    made.setIconSize(QSize(12, 12))
    made.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # which puts the icon after the text
    made.menu().setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    return made


class Filter(QPushButton):
    """The value '' lets everything through. The button then shows the filter's name."""

    def __init__(self, name: str, choices: Callable[[], Mapping[str, str]], changed: Callable[[], object]) -> None:
        super().__init__(name)
        self.value, self._name, self._choices, self._changed = "", name, choices, changed
        self.setProperty("role", "chip")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCheckable(True)
        with_arrow(menu_button(self, self._fill))

    def nextCheckState(self) -> None:
        """It is lit while it filters, whatever is pressed."""

    def _fill(self, menu: QMenu) -> None:
        for value, text in self._choices().items():
            action(menu, text, partial(self.choose, value), checked=value == self.value)

    def choose(self, value: str) -> None:
        if value != self.value:
            self.value, text = value, self._choices()[value] if value else self._name
            self.setText(literal(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _LONGEST)))
            self.setAccessibleDescription(text)
            self.setChecked(bool(value))
            self._changed()
