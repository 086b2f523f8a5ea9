"""The projects that could be set up too. None is ticked until the user says so."""

from __future__ import annotations

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from skills_manager.gui import dialogs
from skills_manager.gui.labels import scope_name
from skills_manager.gui.layouts import STRETCH, column, frame, row
from skills_manager.gui.setup import style
from skills_manager.gui.setup.wording import counted, listed
from skills_manager.gui.widgets import button, label, tooltip
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.setup.preview import ScopePreview
from skills_manager.hub.types import Problem, shown
from skills_manager.hub.workspace import project_id

_AT_FIRST = 4


class ProjectLine(QFrame):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self._folder = shown(folder)
        self.box = style.name_box(scope_name(folder))
        self.box.setToolTip(tooltip(self._folder))
        self.holds, self.adds = label(tr("Looking…"), "muted", wrap=True), style.figure(100)
        self.setLayout(row(self.box, self.holds, self.adds, margins=(8, 4), gap=14, grows=self.holds))

    def show_preview(self, project: ScopePreview, usual_tools: Collection[str], *, done: bool = False) -> None:
        """Names the project's tools that are not among the `usual_tools`, which the table above lists."""
        holds = counted(project.found) or tr("No agent files yet")
        if others := [tool.name for tool in project.tools if tool.tool not in usual_tools]:
            holds += " · " + tr("also for {tools}", tools=listed(others))
        count = len({file.path for file in project.files})
        if done:
            self._show(holds, tr_count(count, "added {n} file", "added {n} files"))
        else:
            self._show(holds, tr_count(count, "adds {n} file", "adds {n} files"))

    def show_problem(self, problem: Problem) -> None:
        self._show(problem.message, "")

    def _show(self, holds: str, adds: str) -> None:
        self.holds.setText(holds)
        self.adds.setText(adds)
        self.box.setAccessibleDescription(f"{self._folder}. {holds}. {adds}")


class ProjectsCard(QFrame):
    changed = Signal()
    """Other projects are listed, or ticked."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.lines: dict[str, ProjectLine] = {}
        self._not_listed: list[str] = []
        self._about = label(tr("Their own files stay, and you edit them as before."), "muted", wrap=True)
        self.more = button(tr("Show more"), self._list_more, role="quiet")
        self.more.hide()
        self.pick = button(tr("Choose a folder…"), self._ask_folder, role="quiet")
        head = row(label(tr("Your projects"), "strong"), self._about, margins=(8, 5), grows=self._about)
        self._rows, self._last = column(gap=0), frame(row(self.more, self.pick, STRETCH))
        self.setLayout(column(head, self._rows, self._last, margins=(8, 6), gap=0))

    @property
    def chosen(self) -> list[str]:
        return [folder for folder, line in self.lines.items() if line.box.isChecked()]

    def offer(self, recent: list[str]) -> None:
        if recent:
            self._about.setText(
                tr("found in your tools' recent lists. Their own files stay, and you edit them as before.")
            )
        self._not_listed = recent
        self._list(_AT_FIRST)

    def add_folder(self, folder: str) -> None:
        self._line_of(project_id(folder)).box.setChecked(True)
        self.changed.emit()

    def show_as_done(self, done: bool) -> None:
        self.setHidden(done and not self.chosen)
        self._last.setHidden(done)
        for line in self.lines.values():
            line.box.setEnabled(not done)
            line.setHidden(done and not line.box.isChecked())

    def _list_more(self) -> None:
        self._list(3 * _AT_FIRST)

    def _list(self, count: int) -> None:
        """A few at a time, since each listed project is searched."""
        for folder in self._not_listed[:count]:
            self._line_of(project_id(folder))
        self._not_listed = self._not_listed[count:]
        self.more.setVisible(bool(self._not_listed))
        self.changed.emit()

    def _line_of(self, folder: str) -> ProjectLine:
        if folder not in self.lines:
            line = self.lines[folder] = ProjectLine(folder)
            line.box.clicked.connect(self.changed)
            self._rows.addWidget(line)
        return self.lines[folder]

    def _ask_folder(self) -> None:
        dialogs.choose_path(self, tr("Add a project"), self.add_folder)
