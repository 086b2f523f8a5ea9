"""A field with rows that the user adds and removes, such as a server's variables."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from skills_manager.gui.editor.fields import line_box
from skills_manager.gui.layouts import STRETCH, column, row, tab_in_layout_order
from skills_manager.gui.widgets import ShortLabel, button
from skills_manager.hub.app.form_values import Box, as_rows, from_rows
from skills_manager.hub.language import tr

_REMOVE_WIDTH = 32


class _Row(QWidget):
    def __init__(self, table: RowTable, cells: list[str]) -> None:
        super().__init__()
        self.boxes: list[QLineEdit | QComboBox] = []
        self._unseen = cells[len(table.columns) :]
        layout = row(gap=6)
        for one, text in zip(table.columns, cells, strict=False):
            box: QLineEdit | QComboBox
            if one.choices:
                box = QComboBox()
                box.addItems(one.choices)
                box.setCurrentText(text or one.choices[0])
                box.currentIndexChanged.connect(table.report)
            else:
                box = line_box(tr(one.hint))
                box.setText(text)
                box.setCursorPosition(0)
                box.textChanged.connect(table.report)
            box.setAccessibleName(f"{table.title}: {tr(one.title)}")
            box.setMinimumWidth(40)
            self.boxes.append(box)
            layout.addWidget(box, one.stretch)
        self.remove = button("", partial(table.remove, self), role="quiet", icon="close", name=tr("Remove this row"))
        self.remove.setFixedWidth(_REMOVE_WIDTH)
        self.remove.setAutoDefault(False)
        layout.addWidget(self.remove)
        self.setLayout(layout)

    @property
    def cells(self) -> list[str]:
        return [box.currentText() if isinstance(box, QComboBox) else box.text() for box in self.boxes] + self._unseen


class RowTable(QWidget):
    edited = Signal(str)

    def __init__(self, box: Box) -> None:
        super().__init__()
        self.key, self.title, self._width = box.key, tr(box.title), len(box.columns)
        self.columns = [shown for shown in box.columns if shown.stretch]
        self.rows: list[_Row] = []
        self.add = button(tr(box.hint), self._add_empty, icon="plus")
        self._head, titles, self._body = QWidget(), row(gap=6), column(gap=6)
        for one in self.columns:
            titles.addWidget(ShortLabel("muted", tr(one.title)), one.stretch)
        titles.addSpacing(_REMOVE_WIDTH + 6)
        self._head.setLayout(titles)
        self._head.hide()
        self.setLayout(column(self._head, self._body, row(self.add, STRETCH), gap=4))
        self.setFocusProxy(self.add)

    def text(self) -> str:
        """A row in which nothing is typed yet does not count."""
        return from_rows([one.cells for one in self._filled()])

    def _filled(self) -> list[_Row]:
        return [one for one in self.rows if any(isinstance(box, QLineEdit) and box.text() for box in one.boxes)]

    def setText(self, text: str) -> None:
        while self.rows:
            self._drop(self.rows[-1])
        for cells in as_rows(text, self.key, self._width):
            self._append(cells)

    def go_to(self, number: int) -> None:
        rows = self._filled()[max(number - 1, 0) :]
        (rows[0].boxes[0] if rows else self.add).setFocus()

    def report(self, *_: object) -> None:
        self.edited.emit(self.text())

    def remove(self, one: _Row) -> None:
        self.add.setFocus()
        self._drop(one)
        self.report()

    def _drop(self, one: _Row) -> None:
        self.rows.remove(one)
        self._body.removeWidget(one)
        one.hide()
        one.deleteLater()
        self._head.setVisible(bool(self.rows))

    def _append(self, cells: list[str]) -> None:
        self.rows.append(_Row(self, cells))
        self._body.addWidget(self.rows[-1])
        self._head.show()
        tab_in_layout_order(self.parentWidget() or self)

    def _add_empty(self) -> None:
        self._append([""] * self._width)
        self.rows[-1].boxes[0].setFocus()
