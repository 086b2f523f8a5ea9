"""Estimates tokens by tool and layer. The listing and rules are paid in every conversation, the rest only on use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.health.info_cache import InfoCache
from skills_manager.health.inventory import Skill
from skills_manager.loading.loaded import Loaded
from skills_manager.loading.loads import Loader
from skills_manager.loading.tokens import tokens_of, total_tokens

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
        sizes = [cache.info(folder) for folder in skill.folders]
        body = max((size.body for size in sizes), default=0)
        attachments = max((size.attachments for size in sizes), default=0)
        for tool, things in skill.loaded.items():
            for layer in dict.fromkeys(loaded.layer for loaded in things):
                here = [loaded for loaded in things if loaded.layer == layer]
                listing, rules = split(skill.loader, here)
                found.append(SkillCost(skill.name, layer, tool, len(here), listing, rules, body, attachments))
    return sorted(found, key=lambda cost: (-cost.listing - cost.rules, cost.name))


def split(loader: Loader, things: list[Loaded]) -> tuple[int, int]:
    """Returns the tokens of the skill listing, and those of rule text."""
    rules = total_tokens(loader, (loaded for loaded in things if loaded.kind == "rule"))
    return total_tokens(loader, things) - rules, rules


def by_layer(costs: list[SkillCost], tool: str) -> tuple[LayerCost, ...]:
    layers = []
    for layer in LAYERS:
        if own := [cost for cost in costs if (cost.tool, cost.layer) == (tool, layer)]:
            columns = zip(*((cost.listing, cost.rules, cost.body, cost.attachments) for cost in own), strict=True)
            layers.append(LayerCost(layer, len(own), *map(sum, columns)))
    return tuple(layers)


def doubled(skills: Iterable[Skill], tool: str) -> int:
    """The tokens that are paid twice.

    An always-loaded pack rightly has one listing line and one rule text, so only a second of either counts.
    """
    seen: set[tuple[str, bool]] = set()
    twice = 0
    for skill in sorted(skills, key=lambda skill: skill.layer != "project"):
        for loaded in skill.loaded.get(tool, ()):
            key = skill.name, loaded.kind == "rule" and not loaded.is_pointer
            if key in seen:
                twice += tokens_of(skill.loader, loaded)
            elif tokens_of(skill.loader, loaded):
                seen.add(key)
    return twice
