"""For each tool: whether it gets a pack, what is lost there, or why it gets nothing."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from skills_manager.gui.widgets import label
from skills_manager.hub.language import tr
from skills_manager.hub.views import ToolReach


def _words(tool: ToolReach) -> str:
    lines = [tr("Has it in {path}", path=path) for path in tool.has[:1]]
    lines += [tr("Gets {path}", path=path) for path in tool.gets[:1] if not lines]
    return "\n".join([*lines, *tool.remarks]) or tr("Gets nothing.")


class PackReach(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: list[ToolReach] = []
        self._rows = QGridLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setHorizontalSpacing(16)
        self._rows.setColumnStretch(1, 1)

    def show_reach(self, reach: list[ToolReach]) -> None:
        self.setVisible(bool(reach))
        if reach == self._shown:
            return
        self._shown = reach
        for old in self.findChildren(QLabel):
            self._rows.removeWidget(old)
            old.hide()
            old.deleteLater()
        for number, tool in enumerate(reach):
            cells = label(tool.name, "muted"), label(_words(tool), "warning" * bool(tool.remarks), wrap=True)
            for place, cell in enumerate(cells):
                cell.setAlignment(Qt.AlignmentFlag.AlignTop)
                self._rows.addWidget(cell, number, place)
                cell.show()  # now, or the scroll area measures the rows without it
