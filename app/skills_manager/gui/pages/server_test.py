"""The Test button of an MCP server, with the tools that it offers or its error."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QHeaderView, QWidget

from skills_manager.gui.layouts import column, row
from skills_manager.gui.session import Session, ignore_problem
from skills_manager.gui.text_and_tables import fill_table, table
from skills_manager.gui.widgets import Remark, button, label, tooltip
from skills_manager.hub.health import server_test
from skills_manager.hub.health.server_test import ServerTest
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.types import Problem
from skills_manager.hub.views import PackDetail

_Which = tuple[str, str, str]
"""A pack's id, its scope, and its digest: a result says nothing of an edited server."""


class ServerTestPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._which: _Which | None = None
        self._is_held = False
        self._running: set[_Which] = set()
        self._results: dict[_Which, ServerTest] = {}
        self.start = button(tr("Test"), self._start)
        self.summary, self.error = label(role="muted", wrap=True), Remark()
        self.tools = table(tr("The server's tools"), [tr("Name"), tr("Tokens"), tr("Description")])
        self.tools.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.tools.setFixedHeight(140)
        top = row(self.start, self.summary, grows=self.summary)
        self.setLayout(column(top, self.error, self.tools))
        self.hide()

    def show_detail(self, detail: PackDetail, scope_id: str) -> None:
        info = detail.view.info
        self._which, self._is_held = (info.id, scope_id, info.digest), bool(detail.hold)
        self.setVisible(info.kind == "mcp")
        if info.kind == "mcp" and self._which not in self._results:
            known = partial(server_test.known_cost, info.id, scope_id)
            self.session.read(known, partial(self._take, self._which), ignore_problem)
        self._show()

    def _start(self) -> None:
        if not (which := self._which):
            return

        def done(result: ServerTest) -> None:
            self._running.discard(which)
            self._take(which, result)

        def failed(problem: Problem) -> None:
            done(ServerTest(which[0], error=problem.message))

        self._running.add(which)
        self._show()
        self.session.run_aside(partial(server_test.test, *which[:2]), done, failed)

    def _take(self, which: _Which, result: ServerTest | None) -> None:
        if result:
            self._results[which] = result
        self._show()

    def _show(self) -> None:
        is_running = self._which in self._running
        result = self._results.get(self._which) if self._which and not is_running else None
        self.start.setEnabled(not is_running and not self._is_held)
        self.summary.setText(tr("Waiting for the server…") if is_running else self._summary(result))
        self.error.setText(result.error if result else "")
        tools = result.tools if result else []
        fill_table(self.tools, [(one.name, f"{one.tokens:,}", " ".join(one.description.split())) for one in tools])
        for number, one in enumerate(tools):
            if item := self.tools.topLevelItem(number):
                item.setToolTip(2, tooltip(one.description))
        self.tools.setVisible(bool(tools))

    def _summary(self, result: ServerTest | None) -> str:
        if self._is_held:
            return tr("It needs your OK before you can test it.")
        if not result:
            return tr("Starts or calls the server once, to list its tools.")
        if result.error:
            return tr("The test failed.")
        tools = tr_count(len(result.tools), "{n} tool", "{n} tools")
        return tr("{tools}, about {tokens} tokens", tools=tools, tokens=f"{result.tokens:,}")
