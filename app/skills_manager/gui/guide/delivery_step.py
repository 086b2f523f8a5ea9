"""The step that compares the token cost of full and lean delivery."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QRadioButton

from skills_manager.gui.guide.step import Choices, Step
from skills_manager.gui.labels import scope_name
from skills_manager.gui.session import Session
from skills_manager.gui.text_and_tables import fill_table, table
from skills_manager.gui.widgets import column, label
from skills_manager.hub.language import later, tr
from skills_manager.hub.scopes import toggles
from skills_manager.hub.setup import first_run


class DeliveryStep(Step):
    NAME, TITLE = later("Delivery"), later("Full or lean?")
    TEXT = later("What a tool loads costs tokens in every conversation. You can change this later on the Tools page.")

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        self.full = QRadioButton(tr("Full: each tool gets the skill folder, and a short rule that points to it"))
        self.lean = QRadioButton(tr("Lean: a tool that lists skills itself gets no such rule"))
        group = QButtonGroup(self)
        for one in (self.full, self.lean):
            group.addButton(one)
        self.summary = label(role="strong", wrap=True)
        self.costs = table(tr("Token cost"), [tr("Tool"), tr("Full"), tr("Lean"), tr("Lean saves")])
        self.setLayout(column(self.full, self.lean, self.summary, self.costs, gap=12))

    def enter(self) -> None:
        scope = self.session.overview.scopes.get(self.choices.scope_id)
        (self.lean if scope and scope.delivery == "lean" else self.full).setChecked(True)
        self.summary.setText(tr("Looking…"))
        self.read(partial(first_run.costs, self.choices.scope_id), self._show)

    def _show(self, costs: list[first_run.Cost]) -> None:
        fill_table(self.costs, [(tool, f"{full:,}", f"{lean:,}", f"{full - lean:,}") for tool, full, lean in costs])
        self.summary.setText(
            tr("Estimated tokens for the packs that are on in {name}", name=scope_name(self.choices.scope_id))
            if costs
            else tr("No tool is switched on here. Go back and choose one.")
        )

    def carry_out(self) -> None:
        delivery = "lean" if self.lean.isChecked() else "full"
        self.session.change(partial(toggles.set_delivery, self.choices.scope_id, delivery))
