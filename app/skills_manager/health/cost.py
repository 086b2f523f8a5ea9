"""Estimates tokens by tool and layer. The listing and rules are paid in every conversation, the rest only on use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.health.inventory import ContextItem, Inventory, Skill
from skills_manager.health.listing_budget import Budget

DAYS_A_MONTH = 30
LAYERS = ("user", "project", "plugin")


class LayerCost(NamedTuple):
    """The tokens that one tool pays for the skills of one layer. `skills` is their number."""

    layer: str
    skills: int
    listing: int
    rules: int
    body: int
    attachments: int


class OtherCosts(NamedTuple):
    """What one tool pays in every conversation beside its skills."""

    subagents: int = 0
    """The tokens of their names and descriptions."""
    servers: int = 0
    """The tokens of the MCP servers that have been tested."""
    not_measured: tuple[str, ...] = ()
    """The servers that have not."""


class ToolCost(NamedTuple):
    tool: str
    name: str
    layers: tuple[LayerCost, ...]
    tokens: int
    """Paid in every conversation: the listing, our rule text, subagents and measured servers."""
    doubled: int
    """The part of `tokens` that repeats a skill which the tool has already."""
    dropped: int
    """The part of `tokens` that the tool leaves out to stay within its budget."""
    monthly: int
    """The tokens for a month of conversations, not counting `dropped`."""
    subagents: int = 0
    servers: int = 0
    not_measured: tuple[str, ...] = ()


class SkillCost(NamedTuple):
    """The tokens that one tool pays for one skill in one layer."""

    name: str
    layer: str
    tool: str
    entries: int
    listing: int
    rules: int
    body: int
    attachments: int


def by_skill(skills: Iterable[Skill]) -> list[SkillCost]:
    """Returns a cost for each skill in each tool and layer that has it, the most expensive first."""
    found = []
    for skill in skills:
        info = [copy.info for copy in skill.copies.values()]
        body = max((one.body for one in info), default=0)
        attachments = max((one.attachments for one in info), default=0)
        for tool, layer in dict.fromkeys((entry.tool, entry.layer) for entry in skill.entries):
            entries = [entry for entry in skill.entries if (entry.tool, entry.layer) == (tool, layer)]
            found.append(SkillCost(skill.name, layer, tool, len(entries), *split(entries), body, attachments))
    return sorted(found, key=lambda cost: (-cost.listing - cost.rules, cost.name))


def split(entries: list[ContextItem]) -> tuple[int, int]:
    """Returns the tokens of the skill listing, and those of rule text."""
    listing = sum(entry.tokens for entry in entries if entry.form == "skill")
    return listing, sum(entry.tokens for entry in entries) - listing


def by_tool(
    inventory: Inventory,
    costs: list[SkillCost],
    listings: Iterable[Budget],
    others: dict[str, OtherCosts],
    per_day: float,
) -> list[ToolCost]:
    """Returns each tool's totals, the most expensive first. `per_day` is the number of conversations."""
    found = []
    for budget in listings:
        entries, layers = inventory.entries[budget.tool], []
        for layer in LAYERS:
            if own := [cost for cost in costs if (cost.tool, cost.layer) == (budget.tool, layer)]:
                columns = zip(*((cost.listing, cost.rules, cost.body, cost.attachments) for cost in own), strict=True)
                layers.append(LayerCost(layer, len(own), *map(sum, columns)))
        listing, rules = split(entries)
        other = others[budget.tool]
        tokens, lost = listing + rules + other.subagents + other.servers, dropped(listing, budget)
        monthly = round((tokens - lost) * per_day * DAYS_A_MONTH)
        found.append(
            ToolCost(budget.tool, budget.name, tuple(layers), tokens, _doubled(entries), lost, monthly, *other)
        )
    return sorted(found, key=lambda cost: -cost.tokens)


def dropped(listing: int, budget: Budget) -> int:
    """How many of the `listing` tokens the tool leaves out.

    Names always stay, so a list of very many skills loses less than the amount by which it is over.
    """
    lost = min(budget.over, sum(cut.length - cut.kept for cut in budget.cut)) if budget.cut else 0
    return listing * lost // max(budget.used, 1)


def _doubled(entries: list[ContextItem]) -> int:
    """The tokens that are paid twice.

    An always-loaded pack rightly has one listing line and one rule text, so only a second of either counts.
    """
    seen: set[tuple[str, bool]] = set()
    doubled = 0
    for entry in entries:
        key = entry.name, entry.form == "text"
        if key in seen:
            doubled += entry.tokens
        elif entry.tokens:
            seen.add(key)
    return doubled
