"""The base of the steps that show a list with a switch on each row."""

from __future__ import annotations

from PySide6.QtWidgets import QListView

from skills_manager.gui.guide.step import Choices, Step
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import ShortLabel
from skills_manager.hub.language import tr


class SwitchListStep(Step):
    """The switches are saved only when the user presses Next."""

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
