"""The Read, Files and Findings tabs of a pack that is not added yet. A plugin has a choice of parts above them."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from skills_manager.gui.discover import wording
from skills_manager.gui.labels import kind_name
from skills_manager.gui.layouts import column, frame, tabs
from skills_manager.gui.markdown_view import MarkdownView
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.widgets import choice_box, offer
from skills_manager.hub.language import tr
from skills_manager.hub.sources.offers import Offer
from skills_manager.hub.types import kind_named

_FINDINGS = 2


def _as_markdown(part: Offer) -> str:
    """The description comes first, because an agent reads that in every conversation."""
    is_settings = kind_named(part.kind).runs
    text = "\n".join(f"    {line}" for line in part.text.splitlines()) if is_settings else part.text
    return f"> {' '.join(part.description.split())}\n\n{text}" if part.description.strip() else text


class Contents(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._offers: Sequence[Offer] = ()
        self.part = choice_box(tr("Part of the plugin"), self._show_part, shrinks=True)
        self.file = choice_box(tr("File"), self._show_file, shrinks=True)
        self.text, self.file_text = MarkdownView(tr("Instructions")), text_view(tr("The file's text"))
        self.findings = text_view(tr("Findings"))
        self.tabs = tabs(tr("Contents"))
        self.tabs.addTab(frame(column(self.text, margins=(0, 10))), tr("Read"))
        self.tabs.addTab(frame(column(self.file, self.file_text, margins=(0, 10))), tr("Files"))
        self.tabs.addTab(frame(column(self.findings, margins=(0, 10))), tr("Findings"))
        self.setLayout(column(self.part, self.tabs, gap=4))

    def show_offers(self, offers: Sequence[Offer]) -> None:
        self._offers = offers
        names = [f"{kind_name(one.kind)} · {one.name}" for one in offers]
        offer(self.part, {one.path: name for one, name in zip(offers, names, strict=True)})
        self.part.setVisible(len(offers) > 1)
        findings = wording.findings(offers)
        set_text(self.findings, "\n\n".join(findings))
        self.tabs.setTabVisible(_FINDINGS, bool(findings))
        self._show_part()

    @property
    def _current(self) -> Offer | None:
        return self._offers[self.part.currentIndex()] if self._offers else None

    def _show_part(self) -> None:
        part = self._current
        self.text.show_markdown(_as_markdown(part) if part else "")
        names = sorted(part.files if part else (), key=lambda name: (name.lower() != "skill.md", name))
        offer(self.file, {name: name for name in names})
        self._show_file()

    def _show_file(self) -> None:
        set_text(self.file_text, part.files.get(self.file.currentData(), "") if (part := self._current) else "")
