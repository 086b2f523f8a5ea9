"""A pack's About tab. Its settings show at once, from the overview; its text follows from the worker."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from skills_manager.gui.labels import LOADS, scope_name, some
from skills_manager.gui.pages.pack_text import PackText
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import STRETCH, column, label
from skills_manager.hub.language import tr
from skills_manager.hub.types import PackInfo
from skills_manager.hub.views import PackDetail


class PackAbout(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.description, self.facts = label(wrap=True), QFormLayout()
        self.facts.setHorizontalSpacing(16)
        self.facts.setLabelAlignment(Qt.AlignmentFlag.AlignTop)
        self.text: PackText | None = None
        self._box = column(self.description, self.facts, STRETCH, margins=(0, 14), gap=12)
        self.setLayout(self._box)

    def show_info(self, info: PackInfo) -> None:
        scopes = self.session.overview.scopes
        self.description.setText(info.description.strip())
        facts = {
            tr("On in"): some([scope_name(key) for key, scope in scopes.items() if info.id in scope.on], 6),
            tr("Version"): info.version if info.version != "0" else "",
            tr("Author"): info.author,
            tr("Loading"): tr(LOADS[info.load]) if info.load else "",
            tr("Triggers"): ", ".join(info.triggers),
            tr("Tags"): ", ".join(info.tags),
            tr("Applies to"): ", ".join(info.globs),
            tr("Files"): some([file.path for file in info.files], 4),
        }
        while self.facts.rowCount():
            self.facts.removeRow(0)
        for name, value in facts.items():
            if value:
                self.facts.addRow(label(name, "muted"), label(value, wrap=True))

    def show_detail(self, detail: PackDetail, scope_id: str) -> None:
        if not self.text:
            self.text = PackText(self.session)
            self._box.takeAt(self._box.count() - 1)
            self._box.addWidget(self.text, 1)
        self.text.show_detail(detail, scope_id)
