"""For each tool: whether it gets a pack, what is lost there, or why it gets nothing."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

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
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setHorizontalSpacing(16)
        self.rows.setLabelAlignment(Qt.AlignmentFlag.AlignTop)

    def show_reach(self, reach: list[ToolReach]) -> None:
        self.setVisible(bool(reach))
        if reach != self._shown:
            self._shown = reach
            while self.rows.rowCount():
                self.rows.removeRow(0)
            for tool in reach:
                self.rows.addRow(
                    label(tool.name, "muted"), label(_words(tool), "warning" * bool(tool.remarks), wrap=True)
                )
