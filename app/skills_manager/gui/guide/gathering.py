"""The guide's first steps: the tools, the skills that they hold, and a project."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QCheckBox, QListView

from skills_manager.gui import dialogs
from skills_manager.gui.guide.step import Choices, Step
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import ShortLabel, button, column, label, row
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.packs import library_packs
from skills_manager.hub.scopes import projects, toggles, tools
from skills_manager.hub.setup import importing
from skills_manager.hub.types import USER, shown
from skills_manager.hub.views import ToolView


class _Switches(Step):
    """A list whose switches are only noted, until the user goes on."""

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        self.rows: dict[str, Row] = {}
        self.flips: dict[str, bool] = {}
        self.summary = ShortLabel("strong")
        self.list = RowList(tr(self.NAME), self._describe)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.flipped.connect(lambda keys, on: self.flips.update(dict.fromkeys(keys, on)))

    def _describe(self, key: str) -> Row:
        one = self.rows.get(key, Row(key, ""))
        return one if one.on is None else one._replace(on=self.flips.get(key, one.on))

    def show_rows(self, summary: str, rows: dict[str, Row]) -> None:
        self.rows, self.flips = rows, {}
        self.summary.setText(summary)
        self.list.show_keys(list(rows))

    def switched(self, on: bool) -> list[str]:
        return [key for key, now in self.flips.items() if now == on != self.rows[key].on]


class ToolsStep(_Switches):
    NAME, TITLE = later("Tools"), later("Which tools do you use?")
    TEXT = later("Write a skill once, and each of these gets it. The first sync waits for you, in the last step.")

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        self.setLayout(column(self.summary, self.list))

    def enter(self) -> None:
        self.read(partial(tools.listing, USER), self._show)

    def _show(self, listed: list[ToolView]) -> None:
        rows = {
            tool.id: Row(
                tool.name,
                " · ".join(map(shown, (*tool.skills[:1], *tool.rules[:1]))) or tr("In projects only"),
                pill=(tr("Found"), "good") if tool.detected else None,
                on=tool.enabled,
            )
            for tool in sorted(listed, key=lambda tool: (not tool.detected, not tool.enabled))
        }
        found = sum(tool.detected for tool in listed)
        self.show_rows(tr_count(found, "Found {n} tool on this machine.", "Found {n} tools on this machine."), rows)

    def carry_out(self) -> None:
        self.session.change(library_packs.init)
        for on in (True, False):
            if keys := self.switched(on):
                self.session.change(partial(toggles.switch_tools, USER, keys, on))


class ImportStep(_Switches):
    NAME, TITLE = later("Skills"), later("Bring in what you have")
    TEXT = later("These are copied into your library. The originals stay as they are.")

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        self.starter = QCheckBox(tr("Add the starter packs"))
        self.starter.setChecked(not session.overview.packs)
        self.setLayout(column(self.summary, self.list, self.starter))

    def enter(self) -> None:
        self.show_rows(tr("Looking…"), {})
        self.read(partial(importing.preview, importing.Request()), self._show)

    def _show(self, found: importing.Imported) -> None:
        rows = {one.id: Row(one.id, one.summary, shown(one.source), on=True) for one in found.imported}
        summary = tr_count(len(rows), "Found {n} skill in your tools.", "Found {n} skills in your tools.")
        rows |= {one.source: Row(shown(one.source), one.reason, pill=(tr("Problem"), "bad")) for one in found.failed}
        self.show_rows(summary if rows else tr("Your tools hold nothing new to import."), rows)

    def carry_out(self) -> None:
        session = self.session

        def done(result: importing.Imported) -> None:
            if result.failed:
                session.said.emit("\n".join(one.reason for one in result.failed[:4]), True, 0)

        # The import goes first: a starter pack must not take an id that the preview promised.
        if any(self._describe(key).on for key in self.rows):
            session.change(partial(importing.bring_in, importing.Request(leave_out=self.switched(False))), done)
        if self.starter.isChecked():
            session.change(partial(library_packs.init, starter=True))


class ProjectStep(_Switches):
    NAME, TITLE = later("Project"), later("Add a project, and choose its packs")
    TEXT = later("Without a project, the packs that you switch on here go to the user level, for all your work.")

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        ask = partial(dialogs.choose_path, self, tr("Add a project"), self.add_project)
        top = row(self.summary, button(tr("Choose a folder…"), ask, icon="folder"))
        top.setStretchFactor(self.summary, 1)
        self.empty = label(tr("The library has no packs yet. Go back and add the starter packs."), "muted", wrap=True)
        self.empty.hide()
        self.setLayout(column(top, self.empty, self.list))

    def add_project(self, folder: str) -> None:
        def added(project: str) -> None:
            self.choices.scope_id = project
            self.enter()

        self.session.change(partial(projects.add, folder), added)

    def enter(self) -> None:
        self.read(partial(library_packs.listing, self.choices.scope_id), self._show)

    def _show(self, listed: library_packs.PackList) -> None:
        rows = {one.id: Row(one.name, one.summary, on=one.id in listed.on) for one in (v.info for v in listed.packs)}
        self.empty.setVisible(not rows)
        self.show_rows(tr("User level") if self.choices.scope_id == USER else shown(self.choices.scope_id), rows)

    def carry_out(self) -> None:
        for on in (True, False):
            if keys := self.switched(on):
                self.session.change(partial(toggles.switch_packs, self.choices.scope_id, keys, on))
