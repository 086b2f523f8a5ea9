"""The setup screen's own look: white cards on the window's colour."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel

from skills_manager.gui import theme
from skills_manager.gui.widgets import label, literal

NAME_WIDTH = 170
_SHEET = """
#setup, QScrollArea, #scrolled { background: $window; }
#card { background: $surface; border-radius: 10px; }
#line { border-top: 1px solid $border; }
#headline { font-size: 22px; font-weight: 600; }
QCheckBox { font-weight: 600; }
QCheckBox:disabled { color: $text; }
QLabel[role="column"] { color: $muted; font-size: 11px; font-weight: 600; }
QLabel[role="pill"] { background: $muted_soft; color: $muted; border-radius: 9px; font-size: 11px; padding: 0 5px; }
QLabel[tone="warning"] { background: $warning_soft; color: $warning; }
QLabel[tone="bad"] { background: $bad_soft; color: $bad; }
QPushButton[role="quiet"] { color: $accent; }
QPushButton[role="quiet"]:disabled { color: $faint; }
"""


def apply(screen: QFrame) -> None:
    screen.setObjectName("setup")
    screen.setStyleSheet(theme.filled(_SHEET))


def pill(text: str, tone: str) -> QLabel:
    made = label(text, "pill")
    made.setProperty("tone", tone)
    made.setFixedHeight(19)
    return made


def name_box(name: str) -> QCheckBox:
    """The first cell of a row. A long name is cut, so that the other cells stay in their columns."""
    box = QCheckBox()
    fitting = box.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, NAME_WIDTH - 36)
    box.setText(literal(fitting))
    box.setAccessibleName(name)
    box.setFixedWidth(NAME_WIDTH)
    return box


def figure(width: int, text: str = "", role: str = "") -> QLabel:
    """The last cell of a row."""
    made = label(text, role)
    made.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    made.setMinimumWidth(width)
    return made
