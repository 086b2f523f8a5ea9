"""Measures each tool's list of skills against the tool's own limit, and predicts which descriptions it cuts."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skills_manager.base.paths import join
from skills_manager.health import claude_list, codex_list
from skills_manager.health.fitted_list import Fitted, Shown
from skills_manager.health.inventory import Inventory
from skills_manager.health.tool_settings import CLAUDE, CODEX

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


def budgets(inventory: Inventory) -> Iterator[Budget]:
    """Yields each tool's budget for its listing, followed by its other limits."""
    for tool in inventory.entries:
        used, limit, unit, rule, shown, heading = _fitted(inventory, tool)
        skills = _tokens(inventory, [one for one in shown if one.entry.form == "skill"])
        commands = _tokens(inventory, [one for one in shown if one.entry.form == "command"])
        yield Budget(
            tool,
            inventory.installed.toolbox.tools[tool].name,
            LISTING,
            used,
            limit,
            unit,
            max(0, used - limit) if limit else 0,
            tuple(filter(None, map(_cut, shown))),
            rule,
            tuple(one.entry.name for one in shown if one.text),
            skills + inventory.cache.tokens(heading),
            commands,
            max(0, sum(one.entry.tokens for one in shown) - skills - commands),
        )
        if tool == CODEX:
            yield from _codex_instructions(inventory)


def _fitted(inventory: Inventory, tool: str) -> Fitted:
    if tool == CLAUDE:
        return claude_list.fit(inventory)
    if tool == CODEX:
        return codex_list.fit(inventory)
    shown = [Shown.whole(entry) for entry in inventory.entries[tool] if entry.text]
    limit = inventory.installed.toolbox.tools[tool].loading.max_listing_bytes
    rule = "The tool's own limit on its whole list." if limit else "No limit is known."
    return Fitted(sum(len(one.text.encode(errors="replace")) for one in shown), limit, "bytes", rule, shown)


def _tokens(inventory: Inventory, shown: list[Shown]) -> int:
    """Shortened lines are counted together, since rounding each of hundreds of bare names up would add up."""
    shortened = "".join(one.text for one in shown if one.text != one.entry.text)
    return sum(one.entry.tokens for one in shown if one.text == one.entry.text) + inventory.cache.tokens(shortened)


def _cut(shown: Shown) -> Cut | None:
    entry, text, kept = shown
    if not text:
        return Cut(entry.name, "unlisted", len(entry.text), 0)
    return Cut(entry.name, "cut" if kept else "dropped", entry.full_length, kept) if kept < entry.full_length else None


def _codex_instructions(inventory: Inventory) -> Iterator[Budget]:
    project, row = inventory.installed.project, inventory.installed.toolbox.tools[CODEX]
    paths = [join(project, name) for name in row.project.first_of] if project else []
    if path := next(filter(os.path.isfile, paths), None):
        used, limit = os.path.getsize(path), inventory.codex.max_doc_bytes
        rule = "project_doc_max_bytes; the end of a longer file is lost."
        yield Budget(CODEX, row.name, os.path.basename(path), used, limit, "bytes", max(0, used - limit), (), rule)
