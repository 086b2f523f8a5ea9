"""The Health page's last tab: which packs a task would bring in, and the switches that let a tool ask for them."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from skills_manager.gui import theme
from skills_manager.gui.labels import trouble
from skills_manager.gui.layouts import STRETCH, column, frame, row, split
from skills_manager.gui.pages.page import Page
from skills_manager.gui.rows import ROW_HEIGHT, Row, RowList
from skills_manager.gui.session import Session, ignore_problem
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.widgets import button, label, search_box
from skills_manager.hub.language import later, tr
from skills_manager.hub.routing import matching, rivals
from skills_manager.hub.routing.matching import Match, Trial
from skills_manager.hub.routing.rivals import Contest
from skills_manager.hub.scopes import connecting
from skills_manager.hub.scopes.connecting import BuiltIn, Status

_CHANNELS = {
    BuiltIn.PROMPT_HOOK: (later("hook"), later("Suggests the skills that match each prompt.")),
    BuiltIn.MCP_SERVER: (later("MCP server"), later("Lets the agent search your skills itself.")),
}


class TryTaskTab(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trial: Trial | None = None
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._typing.timeout.connect(self._try)
        self.task = search_box(tr("Describe a task, and see which packs would load"), self._typing.start)
        self.task.returnPressed.connect(self._try)
        self.pack = search_box(
            tr("Or name a pack, on or off, and see whether its own tasks find it"), self._typing.start
        )
        self.contests = RowList(tr("The pack's tasks"), self._describe_contest)
        self.contests.hide()
        self.matches = RowList(tr("Packs that fit"), self._describe_match)
        self.summary, self.prompt = label(role="muted", wrap=True), text_view(tr("Prompt text"))
        self.prompt.setPlaceholderText(tr("Type a task above. The text that a tool would get for it shows here."))
        self.copy = button(tr("Copy as prompt"), self._copy, role="primary")
        bottom = row(self.summary, self.copy, grows=self.summary)
        sides = (theme.MARGIN, 12)
        boxes = column(self.task, self.pack, margins=(0, 16))
        parts = boxes, self.matches, self.contests, column(self.prompt, bottom)
        left = column(*parts, margins=(0, 0, theme.MARGIN, 0), gap=0)
        self.channels = RowList(tr("How tools find matching skills"), self._describe_channel)
        self.channels.flipped.connect(self._flip)
        self.model_text, self.model = label(role="muted", wrap=True), button("", self._switch_model)
        self.model.hide()
        self._model_ready = False
        rest = column(
            label(tr("Matching by meaning"), "strong"),
            self.model_text,
            row(self.model, STRETCH),
            margins=sides,
        )
        right = column(
            column(label(tr("How tools find matching skills"), "heading"), margins=(theme.MARGIN, 16)),
            self.channels,
            rest,
            gap=0,
        )
        self.setLayout(column(split(frame(left), frame(right), (580, 440))))

    def refresh(self) -> None:
        self.session.read(
            partial(connecting.listing, self.scope_id), self._show_channels, lambda _: self._show_channels([])
        )
        self.session.read(matching.model, self._show_model, ignore_problem)
        self._try()

    def _try(self) -> None:
        self._typing.stop()
        task, pack = self.task.text().strip(), self.pack.text().strip()
        if pack:
            trying = partial(rivals.try_pack, pack, self.scope_id, [task] if task else [])
            self.session.read(trying, self._show_contests, lambda problem: self._show_contests([], trouble([problem])))
        elif task:
            self.session.read(partial(matching.try_task, task, self.scope_id), self._show_trial)
        else:
            self._show_trial(None)

    def _show_contests(self, contests: list[Contest], problem: str = "") -> None:
        if not self.pack.text().strip():  # cleared while the answer was on its way
            return
        self._show_trial(None)
        self.contests.show_items({str(number): contest for number, contest in enumerate(contests)})
        self.contests.show()
        self.prompt.hide()
        good = sum(one.is_as_meant for one in contests)
        self.summary.setText(problem or tr("As meant for {good} of {total} tasks", good=good, total=len(contests)))

    def _describe_contest(self, contest: Contest) -> Row:
        pill = (tr("As meant"), "good") if contest.is_as_meant else (tr("Not as meant"), "warning")
        return Row(" ".join(contest.task.split()), contest.verdict, pill=pill)

    def _show_trial(self, trial: Trial | None) -> None:
        self.contests.hide()
        self.prompt.show()
        self._trial = trial
        self.matches.show_items({match.id: match for match in (trial.matches if trial else ())})
        self.matches.setFixedHeight(min(5, len(self.matches.items)) * ROW_HEIGHT + 8)
        self.matches.setVisible(bool(self.matches.items))
        set_text(self.prompt, trial.reply.text if trial else "")
        self.copy.setEnabled(bool(trial and trial.reply.text))
        if not trial:
            self.summary.setText(tr("A pack that loads when the task matches costs nothing until then."))
        elif not trial.matches:
            self.summary.setText(tr("No pack that is on fits this task."))
        else:
            self.summary.setText(
                tr("About {tokens} of {budget} tokens", tokens=f"{trial.reply.tokens:,}", budget=f"{trial.budget:,}")
            )

    def _describe_match(self, match: Match) -> Row:
        if self._trial and match.id in self._trial.reply.whole:
            pill = tr("Sent whole"), "good"
        elif self._trial and match.id in self._trial.reply.pointed:
            pill = tr("Suggested by name"), "warning"
        else:
            pill = tr("Too long to send whole"), "warning"
        return Row(match.id, match.reason, pill=pill)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.prompt.toPlainText())
        self.session.tell(tr("Copied. Paste it before your task in any tool."))

    def _show_channels(self, found: list[Status]) -> None:
        self.channels.show_items({f"{channel.owner.id} {channel.tool}": channel for channel in found})

    def _show_model(self, model: matching.Model) -> None:
        self._model_ready = model.ready
        self.model.setVisible(model.installed)
        self.model.setText(tr("Switch it off") if self._model_ready else tr("Fetch the model"))
        if not model.installed:
            text = tr("This copy of the app matches by words only.")
        elif model.ready:
            text = tr("In use: {name}", name=model.name)
        else:
            text = tr("Finds packs by meaning, across languages. The default is a download of about 500 MB.")
        self.model_text.setText(text)

    def _describe_channel(self, channel: Status) -> Row:
        kind, purpose = _CHANNELS[channel.owner]
        return Row(channel.name, tr(purpose), tr(kind), on=channel.on)

    def _flip(self, keys: list[str], on: bool) -> None:
        for key in keys:
            one = self.channels.items[key] = self.channels.items[key]._replace(on=on)
            self.session.change(
                partial(connecting.switch_or_refuse, one.owner, [one.tool], self.scope_id, on), self._advise
            )

    def _advise(self, switched: list[Status]) -> None:
        for one in switched:
            if one.on and one.advice:
                self.session.tell(one.advice)

    def _switch_model(self) -> None:
        if self._model_ready:
            self.session.change(partial(matching.switch_model, False))
        else:
            self.session.change_aside(
                matching.fetch_model,
                lambda _: self.session.tell(tr("The model is ready.")),
            )
