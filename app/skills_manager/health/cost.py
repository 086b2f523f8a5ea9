"""Estimates tokens by tool and layer. The listing and rules are paid in every conversation, the rest only on use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.health.info_cache import InfoCache
from skills_manager.health.inventory import ContextItem, Skill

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


class ToolCost(NamedTuple):
    tool: str
    name: str
    layers: tuple[LayerCost, ...]
    tokens: int
    """What each conversation starts with, as in `StartingCost`."""
    doubled: int
    """The part of `tokens` that repeats a skill which the tool has already."""
    dropped: int
    """What the tool leaves out to stay within its budget. It is in `layers`, and not in `tokens`."""
    monthly: int
    """The tokens for a month of conversations."""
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


def by_skill(skills: Iterable[Skill], cache: InfoCache) -> list[SkillCost]:
    """Returns a cost for each skill in each tool and layer that has it, the most expensive first."""
    found = []
    for skill in skills:
        sizes = [cache.info(copy.folder) for copy in skill.copies.values()]
        body = max((size.body for size in sizes), default=0)
        attachments = max((size.attachments for size in sizes), default=0)
        for tool, layer in dict.fromkeys((entry.tool, entry.layer) for entry in skill.entries):
            entries = [entry for entry in skill.entries if (entry.tool, entry.layer) == (tool, layer)]
            found.append(SkillCost(skill.name, layer, tool, len(entries), *split(entries), body, attachments))
    return sorted(found, key=lambda cost: (-cost.listing - cost.rules, cost.name))


def split(entries: list[ContextItem]) -> tuple[int, int]:
    """Returns the tokens of the skill listing, and those of rule text."""
    listing = sum(entry.tokens for entry in entries if entry.form == "skill")
    return listing, sum(entry.tokens for entry in entries) - listing


def by_layer(costs: list[SkillCost], tool: str) -> tuple[LayerCost, ...]:
    layers = []
    for layer in LAYERS:
        if own := [cost for cost in costs if (cost.tool, cost.layer) == (tool, layer)]:
            columns = zip(*((cost.listing, cost.rules, cost.body, cost.attachments) for cost in own), strict=True)
            layers.append(LayerCost(layer, len(own), *map(sum, columns)))
    return tuple(layers)


def doubled(entries: list[ContextItem]) -> int:
    """The tokens that are paid twice.

    An always-loaded pack rightly has one listing line and one rule text, so only a second of either counts.
    """
    seen: set[tuple[str, bool]] = set()
    twice = 0
    for entry in entries:
        key = entry.name, entry.form == "text"
        if key in seen:
            twice += entry.tokens
        elif entry.tokens:
            seen.add(key)
    return twice
