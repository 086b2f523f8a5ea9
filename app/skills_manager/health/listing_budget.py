"""Measures each tool's list of skills against the tool's own limit, and predicts which descriptions it cuts."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from skills_manager.base.paths import join
from skills_manager.health.inventory import ContextItem, Inventory
from skills_manager.health.listings import CODEX_DESCRIPTION
from skills_manager.health.tool_settings import CLAUDE, CODEX, positive, variable

_WINDOW, _LONG_WINDOW, _CHARACTERS_A_TOKEN, _FRACTION = 200_000, 1_000_000, 4, 0.01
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


def budgets(inventory: Inventory, uses: Mapping[str, int]) -> Iterator[Budget]:
    """Yields each tool's budget for its listing, followed by its other limits.

    `uses` counts each skill's uses in Claude Code, by the skill's key.
    """
    for tool, entries in inventory.entries.items():
        row, listed = inventory.installed.toolbox.tools[tool], [entry for entry in entries if entry.text]
        if tool == CLAUDE:
            used, unit = sum(len(entry.text) for entry in listed), "characters"
            limit, rule = _claude_limit(inventory)
            cut = _claude_cuts(listed, used - limit, uses)
        else:
            used, unit = sum(len(entry.text.encode(errors="replace")) for entry in listed), "bytes"
            limit, cut = row.loading.max_listing_bytes, []
            rule = "The tool's own limit on its whole list." if limit else "No limit is known."
        if tool == CODEX and inventory.codex.descriptions:
            cut = _codex_cuts(listed, used - limit if limit else 0)
            rule = f"An observed limit, shared evenly; at most {CODEX_DESCRIPTION:,} characters a description."
        elif tool == CODEX:
            cut = _past_the_end(listed, used - limit if limit else 0)
            rule = "An observed limit. Codex shows only names and paths, and stops when it is reached."
        over = max(0, used - limit) if limit else 0
        yield Budget(tool, row.name, LISTING, used, limit, unit, over, tuple(cut), rule)
        if tool == CODEX:
            yield from _codex_instructions(inventory)


def _claude_limit(inventory: Inventory) -> tuple[int, str]:
    settings = inventory.claude
    each = f"; at most {inventory.listings.claude_cap:,} characters a description."
    if fixed := int(positive(variable(settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET"))):
        return fixed, f"Set by SLASH_COMMAND_TOOL_CHAR_BUDGET{each}"
    fraction = positive(settings.get("skillListingBudgetFraction"))
    window = _LONG_WINDOW if "[1m]" in str(settings.get("model")).lower() else _WINDOW
    share = f"{(fraction or _FRACTION) * 100:g}%" + (" (skillListingBudgetFraction)" if fraction else "")
    limit = max(1, round(window * _CHARACTERS_A_TOKEN * (fraction or _FRACTION)))
    return limit, f"{share} of a window of {window:,} tokens, at {_CHARACTERS_A_TOKEN} characters a token{each}"


def _claude_cuts(entries: list[ContextItem], over: int, uses: Mapping[str, int]) -> list[Cut]:
    """Claude Code keeps every name, and drops the descriptions of the least used skills first.

    The order among equally used ones is our guess.
    """
    cuts = []
    for entry in sorted(entries, key=lambda entry: (uses.get(entry.skill, 0), -len(entry.description), entry.name)):
        if over > 0 and entry.description:
            over -= len(f": {entry.description}")
            cuts.append(Cut(entry.name, "dropped", entry.full_length, 0))
        elif len(entry.description) < entry.full_length:
            cuts.append(Cut(entry.name, "cut", entry.full_length, len(entry.description)))
    return cuts


def _codex_cuts(entries: list[ContextItem], over: int) -> list[Cut]:
    """With descriptions on, Codex keeps the short ones whole, and the others share the room that is left."""
    sized = sorted((len(entry.description.encode(errors="replace")), index) for index, entry in enumerate(entries))
    room, cuts = max(0, sum(size for size, _ in sized) - over), []
    for done, (size, index) in enumerate(sized):
        entry, share = entries[index], min(size, room // (len(sized) - done))
        room -= share
        kept = len(entry.description) * share // max(size, 1)
        if kept < entry.full_length:
            cuts.append(Cut(entry.name, "cut" if kept else "dropped", entry.full_length, kept))
    return cuts


def _past_the_end(entries: list[ContextItem], over: int) -> list[Cut]:
    """With descriptions off, Codex stops listing at its limit, so the last skills are left out."""
    cuts = []
    for entry in reversed(entries):
        if over > 0:
            over -= len(entry.text.encode(errors="replace"))
            cuts.append(Cut(entry.name, "unlisted", len(entry.text), 0))
    return cuts[::-1]


def _codex_instructions(inventory: Inventory) -> Iterator[Budget]:
    project, row = inventory.installed.project, inventory.installed.toolbox.tools[CODEX]
    paths = [join(project, name) for name in row.project.first_of] if project else []
    if path := next(filter(os.path.isfile, paths), None):
        used, limit = os.path.getsize(path), inventory.codex.max_doc_bytes
        rule = "project_doc_max_bytes; the end of a longer file is lost."
        yield Budget(CODEX, row.name, os.path.basename(path), used, limit, "bytes", max(0, used - limit), (), rule)
