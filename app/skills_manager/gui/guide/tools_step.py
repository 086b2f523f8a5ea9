"""The step that asks which tools to use."""

from __future__ import annotations

from functools import partial

from skills_manager.gui.guide.step import Choices
from skills_manager.gui.guide.switch_list import SwitchListStep
from skills_manager.gui.rows import Row
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import column
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.packs import library_packs
from skills_manager.hub.scopes import toggles, tools
from skills_manager.hub.types import USER, shown
from skills_manager.hub.views import ToolView


class ToolsStep(SwitchListStep):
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
