"""A pack's About tab. Its settings show at once, from the overview; its text follows from the worker."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from skills_manager.gui.labels import LOADS, kind_name, scope_name, some
from skills_manager.gui.pages.pack_text import PackText
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import column, label
from skills_manager.hub.language import tr
from skills_manager.hub.types import PackInfo


class PackAbout(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.description, self.facts = label(wrap=True), QFormLayout()
        self.facts.setHorizontalSpacing(16)
        self.facts.setLabelAlignment(Qt.AlignmentFlag.AlignTop)
        self.text = PackText(session)
        box = column(self.description, self.facts, self.text, margins=(0, 14), gap=12)
        box.setStretchFactor(self.text, 1)
        self.setLayout(box)

    def show_info(self, info: PackInfo) -> None:
        scopes = self.session.overview.scopes
        self.description.setText(info.description.strip())
        is_skill = info.kind == "skill"
        facts = {
            tr("Kind"): kind_name(info.kind),
            tr("On in"): some([scope_name(key) for key, scope in scopes.items() if info.id in scope.on], 6),
            tr("From"): " · ".join(filter(None, [info.source, info.plugin])),
            tr("Version"): info.version if info.version != "0" else "",
            tr("Author"): info.author,
            tr("Loading"): tr(LOADS[info.load]) if info.load and is_skill else "",
            tr("Triggers"): ", ".join(info.triggers) if is_skill else "",
            tr("Tags"): ", ".join(info.tags),
            tr("Applies to"): ", ".join(info.globs) if is_skill else "",
            tr("Files"): some([file.path for file in info.files], 4),
        }
        while self.facts.rowCount():
            self.facts.removeRow(0)
        for name, value in facts.items():
            if value:
                self.facts.addRow(label(name, "muted"), label(value, wrap=True))
