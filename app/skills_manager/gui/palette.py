"""The command palette: type a few letters of a page, project, set, pack or action, and press Enter."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from skills_manager.gui.commands import Command
from skills_manager.gui.layouts import column
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.widgets import label, search_box
from skills_manager.hub.language import tr

_MOST = 200
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Palette(QDialog):
    def __init__(self, parent: QWidget, commands: list[Command]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Go to or run"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(620, 460)
        self.commands = commands
        self._searched = [(one.title.casefold(), f"{one.title} {one.kind} {one.text}".casefold()) for one in commands]
        self.search = search_box(tr("Type a page, project, pack or action"), self._filter)
        self.search.installEventFilter(self)
        self.search.returnPressed.connect(self._run)
        self.list = RowList(tr("Results"), self._describe)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.clicked.connect(lambda _: self._run())
        self.nothing = label(tr("Nothing matches. Try fewer letters."), "muted")
        self.setLayout(column(self.search, self.nothing, self.list, margins=(12, 12)))
        self._filter()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _MOVES:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _filter(self) -> None:
        """The title itself comes first, then titles that start with the text, then those that hold it."""

        def rank(number: int) -> tuple[bool, ...]:
            title = self._searched[number][0]
            return title != typed, not title.startswith(typed), typed not in title

        typed = self.search.text().strip().casefold()
        found = list(range(len(self.commands)))
        for word in typed.split():
            found = [number for number in found if word in self._searched[number][1]]
        self.list.show_items({str(number): self.commands[number] for number in sorted(found, key=rank)[:_MOST]})
        self.nothing.setVisible(not found)
        if found:
            self.list.go_to(self.list.keys[0])

    def _describe(self, command: Command) -> Row:
        keys = QKeySequence(command.keys).toString(QKeySequence.SequenceFormat.NativeText)
        text = " · ".join(filter(None, [command.kind, command.text]))
        return Row(command.title, text, pill=(keys, "muted") if keys else None)

    def _run(self) -> None:
        if command := self.list.current_item:
            self.accept()
            command.run()
