"""A pack's Files tab: each of its files to read, with the syntax in colour."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QWidget

from skills_manager.gui import theme
from skills_manager.gui.layouts import column
from skills_manager.gui.session import Session, ignore_problem
from skills_manager.gui.text_and_tables import text_view
from skills_manager.gui.widgets import choice_box, offer
from skills_manager.gui.worker import Call
from skills_manager.hub.app import pack_contents
from skills_manager.hub.app.pack_contents import OpenFile
from skills_manager.hub.language import tr
from skills_manager.hub.types import visible

_TONES = {"": "text", "comment": "muted", "literal": "good", "keyword": "accent"}


class PackFiles(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._which = "", ""
        self._open: OpenFile | None = None
        self.names = choice_box(tr("Files"), lambda: self.load(*self._which), shrinks=True)
        self.text = text_view(tr("The file's text"))
        self.text.setUndoRedoEnabled(False)
        self.setLayout(column(self.names, self.text, margins=(0, 10)))

    def load(self, pack_id: str, scope_id: str) -> Call:
        if (pack_id, scope_id) != self._which:
            self._which = pack_id, scope_id
            self._show(self._which, OpenFile([], "", []))
        work = partial(pack_contents.open_file, pack_id, scope_id, self.names.currentData() or "")
        return self.session.read(work, partial(self._show, self._which), ignore_problem)

    def _show(self, which: tuple[str, str], file: OpenFile) -> None:
        if which != self._which or file == self._open:
            return
        self._open = file
        offer(self.names, {name: name for name in file.names})
        self.text.clear()
        cursor, style = QTextCursor(self.text.document()), QTextCharFormat()
        cursor.beginEditBlock()
        for syntax, piece in file.pieces:
            style.setForeground(theme.colour(_TONES[syntax]))
            cursor.insertText(visible(piece), style)
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
