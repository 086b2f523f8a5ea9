"""The table of tools: what each has, what it would get, and its tokens before and after."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QWidget

from skills_manager.gui.layouts import STRETCH, column, frame, row
from skills_manager.gui.setup import style
from skills_manager.gui.setup.wording import counted
from skills_manager.gui.widgets import action, button, label, menu_button, tooltip
from skills_manager.hub.language import tr
from skills_manager.hub.setup.preview import ToolRow
from skills_manager.hub.views import ToolView

_OFFERED = 5
"""How many tools are listed, unticked, on a machine that has none."""
_TOKENS_WIDTH = 140


def _cells(name: QWidget, has: QWidget, gets: QWidget, tokens: QWidget, margin: int) -> QHBoxLayout:
    made = row(name, has, gets, tokens, margins=(16, margin), gap=14, grows=has)
    made.setStretchFactor(gets, 1)
    return made


class ToolLine(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("line")
        self.box, self.has, self.gets = style.name_box(name), label(role="muted", wrap=True), label(wrap=True)
        self.tokens = style.figure(_TOKENS_WIDTH)
        self.setLayout(_cells(self.box, self.has, self.gets, self.tokens, 9))
        self._tokens_today = ""

    def show_row(self, tool: ToolRow | None) -> None:
        """A tool that is not in the preview gets nothing, and still has what it had."""
        if tool:
            self._tokens_today = f"{tool.tokens_before:,}"
            self.has.setText(counted(tool.has) or tr("Nothing yet"))
            self.gets.setText(f"+ {gets}" if (gets := counted(tool.gets)) else tr("Nothing new"))
            self.tokens.setText(f"{self._tokens_today} → {tool.tokens_after:,}")
        else:
            self.gets.clear()
            self.tokens.setText(self._tokens_today)
        self.box.setAccessibleDescription(". ".join(one.text() for one in (self.has, self.gets, self.tokens)))


class ToolsCard(QFrame):
    changed = Signal()
    """The user has ticked or unticked a tool."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.lines: dict[str, ToolLine] = {}
        self.known: list[ToolView] = []
        self._found: list[str] | None = None
        name, self._has, self._gets = (label(tr("Tool"), "column"), *(label("", "column", wrap=True) for _ in range(2)))
        name.setFixedWidth(style.NAME_WIDTH)
        name.setIndent(24)
        tokens = style.figure(_TOKENS_WIDTH, tr("Tokens a conversation"), "column")
        tokens.setToolTip(tooltip(tr("The text that the tool always loads, and its list of skills. An estimate.")))
        self.add = menu_button(button(tr("Add a tool…"), role="quiet"), self._fill_menu)
        self._last = frame(row(self.add, STRETCH, margins=(8, 2)), "line")
        self._rows = column(gap=0)
        self.setLayout(column(_cells(name, self._has, self._gets, tokens, 8), self._rows, self._last, gap=0))
        self.show_as_done(False)

    @property
    def chosen(self) -> list[str] | None:
        """None while the ticks are setup's own choice, which gives a project the tools whose files it holds too."""
        ticked = [key for key, line in self.lines.items() if line.box.isChecked()]
        return None if self._found is None or ticked == self._found else ticked

    @property
    def found_none(self) -> bool:
        return self._found == []

    def show_rows(self, tools: list[ToolRow]) -> None:
        """The first rows to be shown decide which tools start ticked."""
        if self._found is None:
            self._found = [tool.tool for tool in tools]
            offered = [(tool.tool, tool.name) for tool in tools] or [
                (one.id, one.name) for one in self.known[:_OFFERED]
            ]
            for key, name in offered:
                self._add_line(key, name).box.setChecked(bool(tools))
        by_id = {tool.tool: tool for tool in tools}
        for key, line in self.lines.items():
            line.show_row(by_id.get(key))

    def show_as_done(self, done: bool) -> None:
        self._has.setText(tr("Had") if done else tr("Has"))
        self._gets.setText(tr("Got") if done else tr("Would get"))
        self._last.setHidden(done)
        for line in self.lines.values():
            line.box.setEnabled(not done)
            line.setHidden(done and not line.box.isChecked())

    def _add_line(self, key: str, name: str) -> ToolLine:
        line = self.lines[key] = ToolLine(name)
        line.box.clicked.connect(self.changed)
        self._rows.addWidget(line)
        return line

    def _fill_menu(self, menu: QMenu) -> None:
        for tool in sorted(self.known, key=lambda tool: tool.name.casefold()):
            if tool.id not in self.lines:
                action(menu, tool.name, None if self._found is None else partial(self._add_tool, tool))

    def _add_tool(self, tool: ToolView) -> None:
        self._add_line(tool.id, tool.name).box.click()
