"""Read-only text boxes and tables."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTreeWidget, QTreeWidgetItem

from skills_manager.gui import theme


def text_view(name: str) -> QPlainTextEdit:
    made = QPlainTextEdit()
    made.setReadOnly(True)
    made.setFont(theme.mono_font())
    made.setAccessibleName(name)
    made.setTabChangesFocus(True)
    return made


def set_text(view: QPlainTextEdit, text: str) -> None:
    """A refresh that changes nothing keeps the scroll position."""
    if view.toPlainText() != text:
        view.setPlainText(text)


def table(name: str, headers: list[str]) -> QTreeWidget:
    made = QTreeWidget()
    made.setAccessibleName(name)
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
