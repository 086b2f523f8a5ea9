"""The step that adds a project and switches its packs on."""

from __future__ import annotations

from functools import partial

from skills_manager.gui import dialogs
from skills_manager.gui.guide.step import Choices
from skills_manager.gui.guide.switch_list import SwitchListStep
from skills_manager.gui.rows import Row
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import button, column, label, row
from skills_manager.hub.language import later, tr
from skills_manager.hub.packs import library_packs
from skills_manager.hub.scopes import projects, toggles
from skills_manager.hub.types import USER, shown


class ProjectStep(SwitchListStep):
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
