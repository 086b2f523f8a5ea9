"""The dialogs behind the setup screen's short lines."""

from __future__ import annotations

from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from skills_manager.gui import theme
from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.setup.wording import listed
from skills_manager.gui.text_and_tables import text_view
from skills_manager.gui.widgets import label
from skills_manager.hub.app.masking import masked
from skills_manager.hub.language import tr
from skills_manager.hub.setup.preview import Question
from skills_manager.hub.types import shown

_MARKS = {"-": "bad_soft", "+": "good_soft"}


def show_text(parent: QWidget, title: str, text: str, above: str = "", below: str = "") -> QPlainTextEdit:
    view = text_view(title)
    view.setPlainText(text)
    items = [label(above, "muted", wrap=True) if above else None, view, label(below, wrap=True) if below else None]
    dialog = Dialog(parent.window(), title, [item for item in items if item])
    dialog.resize(820, 520)
    dialog.open()
    return view


def compare(parent: QWidget, question: Question) -> None:
    places = [" · ".join(filter(None, (shown(one.path), listed(one.tools)))) for one in question.variants]
    title = tr("Compare {name}", name=question.name)
    view = show_text(parent, title, masked(question.diff)[0], "\n".join(places), question.how_to_choose)
    block = view.document().firstBlock()
    while block.isValid():
        if tone := _MARKS.get(block.text()[:1]):
            marked = QTextBlockFormat()
            marked.setBackground(theme.colour(tone))
            QTextCursor(block).setBlockFormat(marked)
        block = block.next()
