"""The lower part of the About tab: a pack's text or settings, the advice, and how each tool fares."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from skills_manager.gui.pages.pack_reach import PackReach
from skills_manager.gui.pages.server_test import ServerTestPanel
from skills_manager.gui.session import Session, ignore_problem
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.widgets import column, label
from skills_manager.hub.language import tr
from skills_manager.hub.routing.mcp import command_approvals
from skills_manager.hub.routing.mcp.command_approvals import PackCommands
from skills_manager.hub.views import PackDetail


class PackText(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._pack_id = self._scope_id = ""
        self.may_run = QCheckBox(tr("Let the MCP server run its commands, as it is now"))
        self.may_run.clicked.connect(self._allow_commands)
        self.commands, self.findings = label(role="muted", wrap=True), label(role="warning", wrap=True)
        self.instructions = text_view(tr("Instructions"))
        self.instructions.setMinimumHeight(160)
        self.reach, self.test = PackReach(), ServerTestPanel(session)
        self.setLayout(
            column(self.test, self.may_run, self.commands, self.findings, self.instructions, self.reach, gap=12)
        )
        for optional in (self.may_run, self.commands, self.findings, self.reach):
            optional.hide()

    def show_detail(self, detail: PackDetail, scope_id: str) -> None:
        info = detail.view.info
        self._pack_id, self._scope_id = info.id, scope_id
        constraints = f"\n\n── {tr('Constraints')} ──\n{info.constraints}" if info.constraints else ""
        set_text(self.instructions, f"{detail.settings}\n{detail.instructions}".strip() + constraints)
        is_skill = info.kind == "skill"
        self.instructions.setAccessibleName(tr("Instructions") if is_skill else tr("Settings"))
        self.test.show_detail(detail, scope_id)
        self.reach.show_reach([] if is_skill else detail.reach)
        self.findings.setText("\n".join(f"{problem.message} {problem.fix}" for problem in detail.findings[:4]))
        self.findings.setVisible(bool(detail.findings))
        has_commands = is_skill and ("!`" in detail.instructions or "```!" in detail.instructions)
        self.may_run.setVisible(has_commands)
        self.commands.setVisible(has_commands)
        if has_commands:
            self.may_run.setEnabled(False)  # nobody approves commands before they are shown
            self.session.read(
                partial(command_approvals.commands, info.id, scope_id), self._show_commands, ignore_problem
            )

    def _show_commands(self, found: PackCommands) -> None:
        self.may_run.setEnabled(True)
        self.may_run.setChecked(found.approved)
        self.commands.setText("\n".join(found.commands))

    def _allow_commands(self, allowed: bool) -> None:
        self.session.change(partial(command_approvals.set_approved, [self._pack_id], self._scope_id, allowed))
