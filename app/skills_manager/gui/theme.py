"""The look: two palettes, the spacing, and the style sheet made from them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from skills_manager import resources

GAP, MARGIN = 8, 20
# Each name with its light and its dark colour. Qt's own dark scheme does nothing on a bare X server.
_COLOURS = {
    "window": ("#f7f8fa", "#16181d"),
    "surface": ("#ffffff", "#1d2026"),
    "hover": ("#eff1f5", "#272b33"),
    "border": ("#e6e8ee", "#2c303a"),
    "outline": ("#d3d7e0", "#414754"),
    "text": ("#1b1e26", "#e7e9ee"),
    "muted": ("#626a7a", "#9aa2b2"),
    "faint": ("#a9afbc", "#5f6675"),
    "accent": ("#4f5bd5", "#8d97ff"),
    "accent_strong": ("#414cc0", "#a3abff"),
    "accent_soft": ("#eceefc", "#292d4b"),
    "on_accent": ("#ffffff", "#12141f"),
    "good": ("#177a48", "#5fd39a"),
    "good_soft": ("#e3f5eb", "#1b3529"),
    "warning": ("#935b00", "#f0b95a"),
    "warning_soft": ("#fdf2dc", "#3a2f19"),
    "unused": ("#f0b95a", "#f0b95a"),
    "bad": ("#c22f3d", "#ff8b94"),
    "bad_soft": ("#fde9eb", "#402327"),
    "muted_soft": ("#eff1f5", "#2c303a"),
}
_current = {name: pair[0] for name, pair in _COLOURS.items()}


def colour(name: str) -> QColor:
    return QColor(_current[name])


def is_dark(choice: str) -> bool:
    """`choice` is light, dark or system."""
    return choice == "dark" or (choice != "light" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)


@contextmanager
def applying(application: QApplication, choice: str) -> Iterator[None]:
    """Widgets are best built inside this. Under a style sheet, Qt styles a widget again each time that it is nested."""
    dark = is_dark(choice)
    _current.update({name: pair[dark] for name, pair in _COLOURS.items()})
    role = QPalette.ColorRole
    palette = QPalette(colour("surface"), colour("surface"))
    for roles, name in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), "text"),
        ((role.Base, role.ToolTipBase), "surface"),
        ((role.Highlight, role.Accent, role.Link), "accent"),
        ((role.HighlightedText,), "on_accent"),
        ((role.PlaceholderText,), "muted"),
    ):
        for one in roles:
            palette.setColor(one, colour(name))
    font = application.font()
    font.setPixelSize(13)
    if font.family() in ("Sans Serif", "DejaVu Sans"):  # the desktop chose none, and this fallback is very wide
        font.setFamilies(["Inter", "Noto Sans", font.family()])
    application.setPalette(palette)
    application.setFont(font)
    yield
    sheet = resources.STYLE.read_text("utf-8")
    application.setStyleSheet(filled(sheet, icons=resources.ICONS.as_posix(), scheme="dark" if dark else "light"))


def filled(sheet: str, **others: str) -> str:
    """A style sheet with each `$name` replaced by that colour."""
    return Template(sheet).safe_substitute(_current, **others)


def font(size: int = 13, *, strong: bool = False) -> QFont:
    made = QApplication.font()
    made.setPixelSize(size)
    made.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    return made


def mono_font() -> QFont:
    made = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    made.setPixelSize(12)
    return made
