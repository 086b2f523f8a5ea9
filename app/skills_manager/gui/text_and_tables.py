"""Read-only text boxes and tables."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from skills_manager.gui import theme
from skills_manager.hub.types import visible


class _TextView(QPlainTextEdit):
    def setPlainText(self, text: str) -> None:
        super().setPlainText(visible(text))


class _Cells(QStyledItemDelegate):
    """Only what is drawn changes: an item keeps its exact text, such as the name of a file to open."""

    def displayText(self, value: object, locale: object) -> str:
        return f"{value:,}" if isinstance(value, int) else visible(str(value))


def text_view(name: str) -> QPlainTextEdit:
    made = _TextView()
    made.setReadOnly(True)
    made.setFont(theme.mono_font())
    made.setAccessibleName(name)
    made.setTabChangesFocus(True)
    return made


def set_text(view: QPlainTextEdit, text: str) -> None:
    """A refresh that changes nothing keeps the scroll position."""
    if view.toPlainText() != visible(text):
        view.setPlainText(text)


def table(name: str, headers: list[str]) -> QTreeWidget:
    made = QTreeWidget()
    made.setAccessibleName(name)
    made.setItemDelegate(_Cells(made))
    made.setHeaderLabels(headers)
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setAllColumnsShowFocus(True)
    made.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    return made


def fill_table(listed: QTreeWidget, rows: Sequence[Sequence[str]]) -> None:
    """The row with the same first cell stays current."""
    was = listed.currentItem()
    firsts, current = [cells[0] for cells in rows], was.text(0) if was else None
    listed.blockSignals(True)
    listed.clear()
    listed.addTopLevelItems([QTreeWidgetItem(list(cells)) for cells in rows])
    if item := listed.topLevelItem(firsts.index(current) if current and current in firsts else 0):
        listed.setCurrentItem(item)
    listed.blockSignals(False)


def current_row(listed: QTreeWidget) -> int:
    return listed.currentIndex().row()
