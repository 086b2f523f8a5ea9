"""The checkboxes for what a subagent may use, and for the tools that may have a pack without its limits."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from skills_manager.gui.editor.fields import line_box
from skills_manager.gui.layouts import column, tab_in_layout_order
from skills_manager.gui.widgets import label, literal
from skills_manager.hub.app.form_values import MCP, NOTHING
from skills_manager.hub.language import tr


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.replace("，", ",").split(",") if item.strip() not in ("", NOTHING)]


def _check_box(text: str) -> QCheckBox:
    made = QCheckBox(literal(text))
    made.setAccessibleName(text)
    return made


class Abilities(QWidget):
    edited = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.everything = _check_box(tr("Everything"))
        self.boxes = {key: _check_box(tr(text)) for key, text in titles.items()}
        self.servers = line_box(tr("MCP servers, such as: tracker, docs/search"))
        self.servers.setAccessibleName(tr("MCP servers"))
        self._some = QWidget()
        self._some.setLayout(column(*self.boxes.values(), self.servers, gap=6))
        self._some.setContentsMargins(22, 0, 0, 0)
        self.setLayout(column(self.everything, self._some, gap=6))
        self.setFocusProxy(self.everything)
        self.everything.toggled.connect(self._some.setHidden)
        for box in (self.everything, *self.boxes.values()):
            box.clicked.connect(lambda: self.edited.emit(self.text()))
        self.servers.textEdited.connect(lambda: self.edited.emit(self.text()))

    def text(self) -> str:
        ticked = [key for key, box in self.boxes.items() if box.isChecked()]
        servers = [MCP + name.removeprefix(MCP) for name in _items(self.servers.text())]
        return "" if self.everything.isChecked() else ", ".join(ticked + servers) or NOTHING

    def setText(self, text: str) -> None:
        allowed = _items(text) if text else ["read", "search"]  # where to start from, once it is limited
        self.everything.setChecked(not text)
        for key, box in self.boxes.items():
            box.setChecked(key in allowed)
        self.servers.setText(", ".join(one.removeprefix(MCP) for one in allowed if one.startswith(MCP)))


class Unrestricted(QWidget):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._accepted: list[str] = []
        self._column = column(label(tr("These tools can't enforce the limits."), "muted", wrap=True), gap=6)
        self.setLayout(self._column)

    def text(self) -> str:
        return ", ".join(self._accepted)

    def setText(self, text: str) -> None:
        self._accepted = _items(text)
        for key, box in self.boxes.items():
            box.setChecked(key in self._accepted)

    def offer(self, tools: dict[str, str]) -> None:
        """Takes the tools' names by their ids."""
        for key in (key for key in tools if key not in self.boxes):
            self.boxes[key] = box = _check_box(tr("Give it to {tool} without its limits", tool=tools[key]))
            box.setChecked(key in self._accepted)
            box.clicked.connect(lambda on, key=key: self._accept(key, on))
            self._column.addWidget(box)
            tab_in_layout_order(self.parentWidget() or self)
        for key, box in self.boxes.items():
            box.setVisible(key in tools)

    def _accept(self, tool: str, on: bool) -> None:
        self._accepted = [one for one in self._accepted if one != tool] + [tool] * on
        self.edited.emit(self.text())
