"""The bar that shows for as long as the emergency stop is on."""

from __future__ import annotations

from PySide6.QtWidgets import QFrame

from skills_manager.gui import theme
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import button, label, row
from skills_manager.gui.wording import some
from skills_manager.hub.language import tr
from skills_manager.hub.sync import emergency_stop
from skills_manager.hub.types import shown


class StopBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("banner")
        self.setProperty("tone", "warning")
        self.text, self.resume = label(wrap=True), button(tr("Resume"), session.resume)
        line = row(self.text, self.resume, margins=(theme.MARGIN, 8), gap=12)
        line.setStretchFactor(self.text, 1)
        self.setLayout(line)
        self.hide()
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.setVisible(self.session.overview.stopped)
        if self.session.overview.stopped:
            self.session.read(emergency_stop.tracked_changes, self._show)

    def _show(self, tracked: list[str]) -> None:
        changed = tr(
            "Don't commit these files that git tracks as they are now: {files}",
            files=some(list(map(shown, tracked)), 4),
        )
        self.text.setText(
            tr("All skills are stopped. Tools get only the core packs.") + (f"\n{changed}" if tracked else "")
        )
