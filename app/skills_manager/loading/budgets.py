"""Measures what a tool loads against the tool's own limits, and predicts which descriptions it cuts."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

from skills_manager.adapters.prompt import Shown
from skills_manager.base.language import tr
from skills_manager.base.paths import join
from skills_manager.loading.loads import Loader
from skills_manager.loading.memo import Memo

LISTING = "listing"
"""The `Budget.what` of a tool's list of skills."""


class Cut(NamedTuple):
    """A skill whose description a tool shortens, from `length` characters to `kept`."""

    name: str
    how: Literal["cut", "dropped", "unlisted"]
    """Its description is `cut` short or `dropped`, or the skill is `unlisted` and not even its name is shown."""
    length: int
    kept: int


class Budget(NamedTuple):
    """One limit of one tool, and how much of it is used. `tool` is the tool's id, and `name` its display name."""

    tool: str
    name: str
    what: str
    """What is limited: `LISTING`, or the name of an instruction file."""
    used: int
    limit: int
    """0 if no limit is known."""
    unit: str
    over: int
    cut: tuple[Cut, ...]
    rule: str
    """A sentence for the user on where the limit comes from."""
    listed: tuple[str, ...] = ()
    """The skills and commands that the model is told of, without the tool's own."""
    skill_tokens: int = 0
    """The tokens that the tool sends for the skills, after its cuts."""
    command_tokens: int = 0
    dropped_tokens: int = 0
    """The tokens that it leaves out to stay within the limit."""

    @property
    def hurts(self) -> bool:
        """Whether something of the user's is over the limit. A tool's own skills can exceed a small one alone."""
        return bool(self.over and (self.what != LISTING or self.listed or self.cut))

    def excess(self) -> str:
        """Says by how much it is over the limit."""
        figures = {"tool": self.name, "over": self.over, "unit": tr(self.unit)}
        if self.what == LISTING:
            return tr("{tool}'s list of skills is {over:,} {unit} over its limit.", **figures)
        return tr("{tool}'s {file} is {over:,} {unit} over its limit.", file=self.what, **figures)


def budgets(loader: Loader, tool: str) -> list[Budget]:
    """The budget for the tool's list of skills, followed by that for its instruction file, if it has one."""
    row, found = loader.toolbox.tools[tool], [listing(loader, tool)]
    limit, rule = loader.prompt(tool).file_limit()
    paths = [join(loader.project, name) for name in row.project.first_of] if limit and loader.project else []
    if path := next(filter(loader.files.is_file, paths), None):
        used, file = len(loader.files.lenient_text(path).encode(errors="replace")), os.path.basename(path)
        found.append(Budget(tool, row.name, file, used, limit, "bytes", max(0, used - limit), (), rule))
    return found


def listing(loader: Loader, tool: str) -> Budget:
    fitted, memo = loader.fitted(tool), loader.memo
    commands = [shown for shown in fitted.shown if shown.line.entry.kind == "command"]
    skills = [shown for shown in fitted.shown if shown.line.entry.kind != "command"]
    for_skills, for_commands = _tokens(memo, skills), _tokens(memo, commands)
    return Budget(
        tool,
        loader.toolbox.tools[tool].name,
        LISTING,
        fitted.used,
        fitted.limit,
        fitted.unit,
        max(0, fitted.used - fitted.limit) if fitted.limit else 0,
        tuple(filter(None, map(_cut, fitted.shown))),
        fitted.rule,
        tuple(shown.line.entry.name for shown in fitted.shown if shown.text),
        for_skills + memo.tokens(fitted.preamble),
        for_commands,
        max(0, sum(memo.tokens(shown.line.text) for shown in fitted.shown) - for_skills - for_commands),
    )


def _tokens(memo: Memo, lines: list[Shown]) -> int:
    """Shortened lines are counted together, since rounding each of hundreds of bare names up would add up."""
    shortened = "".join(shown.text for shown in lines if shown.text != shown.line.text)
    return sum(memo.tokens(shown.text) for shown in lines if shown.text == shown.line.text) + memo.tokens(shortened)


def _cut(shown: Shown) -> Cut | None:
    line, text, kept = shown
    if not text:
        return Cut(line.entry.name, "unlisted", len(line.text), 0)
    return (
        Cut(line.entry.name, "cut" if kept else "dropped", line.full_length, kept) if kept < line.full_length else None
    )
