"""The editor's right half: what each tool would get, its token cost, and the checks' advice."""

from __future__ import annotations

import os

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from skills_manager.gui import icons, theme
from skills_manager.gui.editor.fields import title_of
from skills_manager.gui.labels import trouble
from skills_manager.gui.layouts import column
from skills_manager.gui.tool_preview import ToolPreview
from skills_manager.gui.widgets import label
from skills_manager.hub.language import tr
from skills_manager.hub.packs.saving import Note, Review
from skills_manager.hub.types import Problem, kind_named, visible


def _words(note: Note, kind: str) -> str:
    problem = note.problem
    place = title_of(note.part, kind) if note.part else os.path.basename(problem.path)
    line = note.line if note.part else problem.line
    text = trouble([Problem(problem.message, fix=problem.fix)])
    return f"{place}{f':{line}' if line else ''} · {text}".strip(" ·")


class PreviewPane(QWidget):
    chosen = Signal(str, int)
    """The part and the line that a note is about."""

    def __init__(self) -> None:
        super().__init__()
        self._review: Review | None = None
        self.tokens, self.verdict = label(role="muted", wrap=True), label(role="strong")
        self.notes = QListWidget()
        self.notes.setAccessibleName(tr("Checks"))
        self.notes.setWordWrap(True)
        self.notes.setSpacing(2)
        self.notes.setIconSize(QSize(16, 16))
        self.notes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.notes.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.notes.setMaximumHeight(130)
        self.notes.itemActivated.connect(self._choose)
        self.notes.itemClicked.connect(self._choose)
        self.preview = ToolPreview(tr("What each tool gets"))
        parts = self.preview, self.tokens, self.verdict, self.notes
        self.setLayout(column(*parts, margins=(theme.MARGIN, 0, 0, 0), grows=self.preview))

    def show_review(self, review: Review) -> None:
        self._review, preview = review, review.preview
        self.notes.clear()
        for note in review.notes:
            icon = icons.icon("alert", "bad" if note.blocks_saving else "warning")
            self.notes.addItem(QListWidgetItem(icon, visible(_words(note, review.kind))))
        self.notes.setVisible(bool(review.notes))
        advice = tr("Advice: {n}", n=len(review.notes)) if review.notes else tr("All checks pass")
        self.verdict.setText(advice if preview else tr("Mend this before saving"))
        self.tokens.setVisible(bool(preview) and kind_named(review.kind).has_text)
        if preview:
            listed, used = f"{preview.listing_tokens:,}", f"{preview.body_tokens:,}"
            self.tokens.setText(tr("{listed} tokens a conversation, {used} when used", listed=listed, used=used))
            self.preview.show_outputs(preview.outputs, preview.tools, preview.stepped_down, preview.reach)
        else:
            self.preview.show_broken()

    def _choose(self, item: QListWidgetItem) -> None:
        if self._review:
            note = self._review.notes[self.notes.row(item)]
            self.chosen.emit(note.part, note.line)
