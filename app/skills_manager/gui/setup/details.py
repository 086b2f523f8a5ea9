"""The dialogs behind the setup screen's short lines."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from skills_manager.gui import theme
from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.layouts import STRETCH, Item, row
from skills_manager.gui.setup.wording import holder, listed
from skills_manager.gui.text_and_tables import text_view
from skills_manager.gui.widgets import button, label
from skills_manager.hub.app.masking import masked
from skills_manager.hub.language import tr
from skills_manager.hub.setup.preview import Question
from skills_manager.hub.types import USER, shown

_MARKS = {"-": "bad_soft", "+": "good_soft"}


def _open(parent: QWidget, title: str, items: list[Item]) -> Dialog:
    dialog = Dialog(parent.window(), title, items)
    dialog.resize(820, 520)
    dialog.open()
    return dialog


def show_text(parent: QWidget, title: str, text: str, above: str = "") -> None:
    view = text_view(title)
    view.setPlainText(text)
    _open(parent, title, [label(above, "muted", wrap=True), view] if above else [view])


def compare(
    parent: QWidget, scope_id: str, question: Question, chosen: Callable[[int | None], object], *, can_keep_both: bool
) -> None:
    """`chosen` gets the number of the one to use, or None for both."""

    def choose(number: int | None) -> None:
        dialog.accept()
        chosen(number)

    title, sides = tr("Compare {name}", name=question.name), question.variants[:2]
    names = [holder(one) for one in sides]
    if names[0] == names[1]:
        names = [shown(one.path) for one in sides]
    places = [
        f"{mark} " + " · ".join(filter(None, (shown(one.path), listed(one.tools))))
        for mark, one in zip("−+", sides, strict=True)
    ]
    buttons = [button(tr("Use the one in {place}", place=name), partial(choose, n)) for n, name in enumerate(names)]
    if can_keep_both:
        buttons.append(button(tr("Each keeps its own"), partial(choose, None)))
    if scope_id == USER:
        outcome = tr("The one that you choose replaces the other, which is backed up.")
    else:
        outcome = tr("The one that you choose replaces the other, which goes to the trash.")
    view = text_view(title)
    lines = masked(question.diff)[0].splitlines()
    lines = lines[3:] or lines  # a diff's heading names the places again
    view.setPlainText("\n".join("···" if line.startswith("@@") else line for line in lines))
    _mark_changes(view)
    above = label("\n".join(places), "muted", wrap=True)
    dialog = _open(parent, title, [above, view, label(outcome, wrap=True), row(*buttons, STRETCH)])


def _mark_changes(view: QPlainTextEdit) -> None:
    block = view.document().firstBlock()
    while block.isValid():
        if tone := _MARKS.get(block.text()[:1]):
            marked = QTextBlockFormat()
            marked.setBackground(theme.colour(tone))
            QTextCursor(block).setBlockFormat(marked)
        block = block.next()
