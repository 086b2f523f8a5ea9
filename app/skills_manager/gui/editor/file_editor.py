"""A window for one of a pack's other text files, such as a script. It keeps no draft, so closing it asks first."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from skills_manager.gui import theme
from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.editor.find_bar import FindBar
from skills_manager.gui.editor.markdown import MarkdownBox, TextBox
from skills_manager.gui.editor.open_draft import OpenDraft
from skills_manager.gui.labels import trouble
from skills_manager.gui.layouts import STRETCH, column, row
from skills_manager.gui.widgets import Remark, ShortLabel, button, label
from skills_manager.hub.language import tr
from skills_manager.hub.packs import text_files
from skills_manager.hub.packs.text_files import Saved, TextFile
from skills_manager.hub.types import Problem, visible


class FileEditor(QDialog):
    def __init__(self, parent: QWidget, open_draft: OpenDraft, file: TextFile) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Edit {name}", name=visible(file.name)))
        self._open_draft, self._file, self._is_saving = open_draft, file, False
        self.box = (MarkdownBox if file.name.lower().endswith(".md") else TextBox)(file.name, "")
        self.box.setFont(theme.mono_font())
        self.box.setText(file.text)
        self.box.textChanged.connect(self._show_status)
        self.find_bar = FindBar(self, lambda: self.box)
        title, self.status, self.failure = ShortLabel("title", file.name), label(role="muted"), Remark()
        self.save = button(tr("Save"), self._save, role="primary")
        find, close = button(tr("Find"), self.find_bar.open, icon="search"), button(tr("Close"), self.reject)
        head = row(title, STRETCH, self.status, find, close, self.save)
        self.setLayout(column(head, self.failure, self.box, self.find_bar, margins=(theme.MARGIN, 14), gap=10))
        self.resize(QSize(860, 620).boundedTo(self.screen().availableSize() - QSize(40, 60)))
        for one in self.findChildren(QPushButton):
            one.setAutoDefault(False)
        QShortcut(QKeySequence.StandardKey.Save, self, self._save)
        QShortcut(QKeySequence("Ctrl+W"), self, self.reject)
        self._show_status()
        self.box.setFocus()

    def reject(self) -> None:
        if self._is_saving:  # should that fail, the text has to be still here
            return
        if self.box.holds(self._file.text):
            super().reject()
            return
        note = label(tr("What you typed in {name} is not saved.", name=self._file.name), wrap=True)
        question = Dialog(self, tr("Discard these changes?"), [note], tr("Discard"))
        question.confirm.setDefault(False)
        question.ask(self.accept)

    def _show_status(self) -> None:
        is_changed = self._file.is_new or not self.box.holds(self._file.text)
        self.status.setText(tr("Not saved") if is_changed else tr("Saved"))
        self.save.setEnabled(is_changed and not self._is_saving)

    def _save(self) -> None:
        def saved(result: Saved) -> None:
            if self.box.holds(sent) and result.file.text != sent:  # it was merged with another program's change
                self.box.setText(result.file.text)
            # Where more was typed meanwhile, the next save starts from what was sent, and so merges again.
            self._file = result.file if self.box.holds(result.file.text) else result.file._replace(text=sent)
            self._set_saving(False)
            open_draft.session.tell(tr("Saved {name}.", name=result.file.name), run=result.run)
            open_draft.check()

        def failed(problem: Problem) -> None:
            self._set_saving(False)
            self.failure.setText(trouble([problem]))

        if self.save.isEnabled():
            open_draft, sent = self._open_draft, self.box.text()
            self.failure.hide()
            self._set_saving(True)
            work = partial(text_files.save, open_draft.review.id, open_draft.scope_id, self._file, sent)
            open_draft.session.change(work, saved, failed)

    def _set_saving(self, on: bool) -> None:
        self._is_saving = on
        self._show_status()
