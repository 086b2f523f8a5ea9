"""The guide's dialog: one step at a time, with Back, Next and Skip."""

from __future__ import annotations

from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from skills_manager.gui import theme
from skills_manager.gui.guide.delivery_step import DeliveryStep
from skills_manager.gui.guide.import_step import ImportStep
from skills_manager.gui.guide.project_step import ProjectStep
from skills_manager.gui.guide.step import Choices, Step
from skills_manager.gui.guide.sync_step import SyncStep
from skills_manager.gui.guide.tools_step import ToolsStep
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import STRETCH, button, column, label, row
from skills_manager.hub.language import tr


class Guide(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Getting started"))
        self.resize(860, 600)
        self.session, self.choices = session, Choices()
        kinds = (ToolsStep, ImportStep, ProjectStep, DeliveryStep, SyncStep)
        self.steps: list[Step] = [kind(session, self.choices) for kind in kinds]
        self.stack = QStackedWidget()
        for step in self.steps:
            self.stack.addWidget(step)
        self._trail = [label(f"{number}  {tr(step.NAME)}") for number, step in enumerate(self.steps, 1)]
        self.title, self.text = label(role="title"), label(role="muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        self.skip = button(tr("Skip for now"), self.reject, role="quiet")
        self.back = button(tr("Back"), lambda: self.show_step(self.stack.currentIndex() - 1))
        self.next = button(tr("Next"), self._go_on, role="primary")
        self.setLayout(
            column(
                row(*self._trail, STRETCH, gap=24),
                column(self.title, self.text, self.warning, gap=4),
                self.stack,
                row(self.skip, STRETCH, self.back, self.next),
                margins=(theme.MARGIN + 4, theme.MARGIN),
                gap=16,
            )
        )
        for one in (self.skip, self.back):
            one.setAutoDefault(False)
        self.next.setDefault(True)
        session.said.connect(self._warn)
        self.show_step(0)

    @property
    def step(self) -> Step:
        return self.steps[self.stack.currentIndex()]

    def _warn(self, text: str, needs_attention: bool, run: int) -> None:
        """The window's own banner is behind the guide."""
        if needs_attention:
            self.warning.setText(text[:400])
            self.warning.show()

    def show_step(self, number: int) -> None:
        self.stack.setCurrentIndex(number)
        self.title.setText(tr(self.step.TITLE))
        self.text.setText(tr(self.step.TEXT))
        self.warning.setText(tr("Where you have synced before, changes are delivered as soon as you go on."))
        self.warning.setVisible(any(scope.report.synced for scope in self.session.overview.scopes.values()))
        for place, one in enumerate(self._trail):
            one.setProperty("role", "strong" if place == number else "muted")
            one.style().polish(one)
        self.back.setEnabled(number > 0)
        self.next.setText(tr("Sync now") if self.step is self.steps[-1] else tr("Next"))
        self.next.setAccessibleName(self.next.text())
        self.next.setEnabled(False)
        self.step.enter()
        self.step.read(None, lambda _: self._loaded(number))

    def _loaded(self, number: int) -> None:
        """Enables Next only once the step has its content, so that nobody confirms a list that they haven't seen."""
        if number == self.stack.currentIndex():
            self.next.setEnabled(True)
            self.next.setFocus()

    def _go_on(self) -> None:
        self.step.carry_out()
        if self.step is self.steps[-1]:
            self.accept()
        else:
            self.show_step(self.stack.currentIndex() + 1)
