"""The editor's form for each kind of pack but a skill: a subagent's limits, a server, and hooks."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from skills_manager.gui.editor.fields import TITLES, form_rows, line_box
from skills_manager.gui.editor.limits import Abilities, Unrestricted
from skills_manager.gui.editor.open_draft import OpenDraft
from skills_manager.gui.editor.row_table import Column, RowTable
from skills_manager.gui.editor.secret_boxes import SecretBoxes
from skills_manager.gui.widgets import label
from skills_manager.hub.app.form_values import EVENTS, HTTP, LOCAL, SSE
from skills_manager.hub.language import later, tr

_CONNECTIONS = {
    LOCAL: later("Local: a program on this machine"),
    HTTP: later("Remote: an address"),
    SSE: later("Remote, with the older SSE"),
}


class Connection(QComboBox):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        for value, title in _CONNECTIONS.items():
            self.addItem(tr(title), value)
        self.currentIndexChanged.connect(lambda _: self.edited.emit(self.text()))

    def text(self) -> str:
        return str(self.currentData())

    def setText(self, text: str) -> None:
        self.setCurrentIndex(self.findData(text))


Box = QLineEdit | Connection | RowTable | Abilities | Unrestricted


class KindForm(QWidget):
    """With no boxes, it is a skill's form, which the editor does not show."""

    edited = Signal(str, str)
    TITLE = ""

    def __init__(self, open_draft: OpenDraft) -> None:
        super().__init__()
        self.open_draft = open_draft
        self.boxes: dict[str, Box] = {}
        self.rows = form_rows(self)
        self.rows.setVerticalSpacing(10)
        self.build()

    def build(self) -> None:
        """Adds the boxes."""

    def add(self, key: str, box: Box, *, titled: bool = True) -> None:
        self.boxes[key] = box
        box.setAccessibleName(tr(TITLES[key]))
        (box.textChanged if isinstance(box, QLineEdit) else box.edited).connect(partial(self.edited.emit, key))
        if titled:
            self.rows.addRow(label(tr(TITLES[key]), "muted"), box)
        else:
            self.rows.addRow(box)

    def show_draft(self) -> None:
        values, preview = self.open_draft.draft.mine, self.open_draft.review.preview
        for key, box in self.boxes.items():
            if box.text() != values.get(key, ""):
                box.setText(values.get(key, ""))
                if isinstance(box, QLineEdit):
                    box.setCursorPosition(0)
            if isinstance(box, Unrestricted):
                if preview:
                    box.offer(preview.cannot_enforce)
                self.rows.setRowVisible(box, bool(preview.cannot_enforce if preview else box.isVisibleTo(self)))

    def go_to(self, key: str, line: int) -> None:
        box = self.boxes[key]
        box.go_to(line) if isinstance(box, RowTable) else box.setFocus()


class SubagentForm(KindForm):
    TITLE = later("Limits")

    def build(self) -> None:
        self.add("allow", Abilities())
        self.add("unrestricted_in", Unrestricted())


class ServerForm(KindForm):
    TITLE = later("Server")

    def build(self) -> None:
        self.add("connection", connection := Connection())
        self.add("command", line_box(tr("Such as: npx")))
        self.add("args", line_box(tr("Such as: -y some-mcp")))
        self.add("env", self._pairs("env", tr("Add a variable"), "API_TOKEN"))
        self.add("cwd", line_box(tr("Optional")))
        self.add("url", line_box("https://example.com/mcp"))
        self.add("headers", self._pairs("headers", tr("Add a header"), "Authorization"))
        self.secrets = SecretBoxes()
        self.rows.addRow(label(tr("Secrets"), "muted"), self.secrets)
        self.add("allow", line_box(tr("All of its tools, or such as: search, get_issue")))
        self.add("deny", line_box(tr("None of its tools, or such as: delete_issue")))
        self.add("unrestricted_in", Unrestricted())
        self.secrets.typed.connect(self.open_draft.type_secret)
        connection.edited.connect(self._show_connection)

    @staticmethod
    def _pairs(key: str, add: str, example: str) -> RowTable:
        return RowTable(key, tr(TITLES[key]), add, [Column(tr("Name"), 2, example), Column(tr("Value"), 3)])

    def _show_connection(self, connection: str) -> None:
        for key in ("command", "args", "env", "cwd", "url", "headers"):
            self.rows.setRowVisible(self.boxes[key], (key in ("url", "headers")) != (connection == LOCAL))

    def show_draft(self) -> None:
        super().show_draft()
        self._show_connection(self.boxes["connection"].text())
        if self.open_draft.review.preview:  # else its variables are unknown, and the boxes stay
            self.secrets.show_states(self.open_draft.review.secrets, self.open_draft.secrets)
        self.rows.setRowVisible(self.secrets, bool(self.secrets.boxes))


class HookForm(KindForm):
    TITLE = later("Hooks")

    def build(self) -> None:
        columns = [
            Column(tr("Event"), 5, choices=EVENTS),
            Column(tr("Only for"), 3, tr("All")),
            Column(tr("Command"), 6, "scripts/check.sh"),
            Column(tr("Time limit"), 2, tr("seconds")),
        ]
        self.add("hooks", RowTable("hooks", tr("Hooks"), tr("Add a hook"), columns, unseen=1), titled=False)
        hint = tr("A command can name one of the pack's scripts, such as scripts/run.sh. They are on the Files tab.")
        self.rows.addRow(label(hint, "muted", wrap=True))


def form_for(open_draft: OpenDraft) -> KindForm:
    forms = {"subagent": SubagentForm, "mcp": ServerForm, "hook": HookForm}
    return forms.get(open_draft.review.kind, KindForm)(open_draft)
