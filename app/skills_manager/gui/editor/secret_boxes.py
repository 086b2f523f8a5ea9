"""One box for each variable that a server names. It says whether this machine keeps a value, and takes a new one."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from skills_manager.gui.editor.fields import line_box
from skills_manager.gui.layouts import column, tab_in_layout_order
from skills_manager.gui.widgets import Remark
from skills_manager.hub.language import later, tr
from skills_manager.hub.packs.typed_secrets import State

_STATES: dict[State, str] = {
    "kept": later("{name}: a value is kept on this machine."),
    "typed": later("{name}: Save keeps what you typed on this machine, and puts only this name into the pack."),
    "left behind": later("{name}: the kept value does not follow to another program or host. Type it again."),
    "not kept": later("{name}: no value is kept, so tools read it from your environment."),
}


class SecretBox(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.state, self.warning = name, Remark("muted"), Remark()
        self.value = line_box(tr("Type a value to keep on this machine"))
        self.value.setEchoMode(QLineEdit.EchoMode.Password)
        self.value.setAccessibleName(tr("The value of {name}", name=name))
        self.setLayout(column(self.state, self.warning, self.value, gap=4))

    def show_state(self, state: State) -> None:
        text = tr(_STATES[state], name=self.name)
        self.state.setText("" if state == "left behind" else text)
        self.warning.setText(text if state == "left behind" else "")
        self.value.setAccessibleDescription(text)
        self.value.setVisible(state != "typed")


class SecretBoxes(QWidget):
    typed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, SecretBox] = {}
        self._column = column()
        self.setLayout(self._column)

    def show_states(self, states: Mapping[str, State], unsaved: Mapping[str, str]) -> None:
        for name in self.boxes.keys() - states.keys():
            self.boxes[name].hide()
            self.boxes.pop(name).deleteLater()
        for name, state in states.items():
            if name not in self.boxes:
                self.boxes[name] = SecretBox(name)
                self.boxes[name].value.textEdited.connect(partial(self.typed.emit, name))
                self._column.addWidget(self.boxes[name])
                tab_in_layout_order(self.parentWidget() or self)
            box = self.boxes[name]
            box.show_state(state)
            if box.value.text() != unsaved.get(name, ""):
                box.value.setText(unsaved.get(name, ""))
