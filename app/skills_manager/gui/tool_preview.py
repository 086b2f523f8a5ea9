"""What one tool gets of a pack, with the choice of tool."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox, QWidget

from skills_manager.gui.layouts import STRETCH, column, row
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.widgets import Remark, choice_box, label, offer
from skills_manager.hub.language import tr
from skills_manager.hub.views import Output, ToolReach


class ToolPreview(QWidget):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self._outputs: list[Output] | None = []
        self.tool, self.text = choice_box(tr("Tool"), self._show_text), text_view(tr("Preview"))
        self.tool.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        why = tr("To fit the token budget, its rule is shortened or left out here. Its skill folder is whole.")
        self.stepped = label(why, "warning", wrap=True)
        top = row(label(title, "strong"), STRETCH, self.tool) if title else self.tool
        self._reach: dict[str, ToolReach] = {}
        self.remarks = Remark()
        self.setLayout(column(top, self.stepped, self.remarks, self.text))
        self.stepped.hide()

    def show_outputs(
        self, outputs: list[Output], tools: dict[str, str], stepped_down: bool, reach: list[ToolReach]
    ) -> None:
        self._outputs, self._reach = outputs, {one.tool: one for one in reach}
        is_first = not self.tool.count()
        offer(self.tool, tools)
        if is_first:  # start with a tool that has something to show
            served = (number for number, tool in enumerate(tools) if any(tool in one.tools for one in outputs))
            self.tool.setCurrentIndex(next(served, 0))
        self.stepped.setVisible(stepped_down)
        self._show_text()

    def show_broken(self) -> None:
        self._outputs, self._reach = None, {}
        self.stepped.hide()
        self._show_text()

    def _show_text(self) -> None:
        if self._outputs is None:
            text = tr("There is no preview until the pack loads.")
        else:
            outputs = (output for output in self._outputs if self.tool.currentData() in output.tools)
            text = "\n".join(f"── {output.path} ──\n{output.text}" for output in outputs)
        reach = self._reach.get(self.tool.currentData())
        if reach and reach.has and not text:
            text = tr("Has it in {path}", path=reach.has[0])
        self.remarks.setText("\n".join(reach.remarks) if reach else "")
        scrolled = self.text.verticalScrollBar().value()
        set_text(self.text, text or tr("This tool gets no file for it."))
        self.text.verticalScrollBar().setValue(scrolled)
