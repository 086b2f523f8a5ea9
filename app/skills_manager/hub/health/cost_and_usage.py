"""The cost, budget and usage reports."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.base import progress
from skills_manager.base.language import tr
from skills_manager.health.cost import DAYS_A_MONTH, SkillCost, ToolCost, by_layer, by_skill, doubled
from skills_manager.hub.health import starting_cost
from skills_manager.hub.health.rows import iso, never_used_share, period_of, use_of
from skills_manager.hub.health.summary import usage_notes
from skills_manager.hub.health.survey import surveyed
from skills_manager.loading.budgets import Budget, listing

PER_DAY = 10


class Cost(NamedTuple):
    per_day: float
    tools: list[ToolCost]
    skills: list[SkillCost]
    estimated: bool = True


def cost(scope_id: str, per_day: float = PER_DAY) -> Cost:
    """The tokens by skill and by tool. `per_day` is the number of conversations, for the monthly figure."""
    with surveyed(scope_id) as survey:
        skills = by_skill(progress.track(survey.inventory.skills.values(), tr("Checking skills")), survey.cache)
        tools = [
            ToolCost(
                start.tool,
                start.name,
                by_layer(skills, start.tool),
                start.tokens,
                doubled(survey.inventory.skills.values(), start.tool),
                listing(survey.loader, start.tool).dropped_tokens,
                round(start.tokens * per_day * DAYS_A_MONTH),
                start.parts.subagents,
                start.parts.servers,
                start.not_measured,
            )
            for start in starting_cost.of_survey(survey)
        ]
        return Cost(per_day, tools, skills)


def budget(scope_id: str) -> list[Budget]:
    """Each tool's limits, and how much of them is used."""
    with surveyed(scope_id) as survey:
        return survey.budgets


class SkillUse(NamedTuple):
    name: str
    pack: str
    layer: str
    uses: int | None
    """None if no log would show a use."""
    last_used: str
    sources: dict[str, int]
    """The uses by tool, `hook` or `mcp`."""


class Usage(NamedTuple):
    period: tuple[str, str] | None
    periods: dict[str, tuple[str, str]]
    """The period that each source's logs cover."""
    never_used_share: float | None
    skills: list[SkillUse]
    """The most used first."""
    notes: list[str]


def usage(scope_id: str) -> Usage:
    """The uses of everything that the tools load, and of packs that were used but are off now."""
    with surveyed(scope_id) as survey:
        for key in survey.skill_packs.keys() & survey.usage.tallies.keys():
            if all(skill.name != key for skill in survey.inventory.skills.values()):
                survey.inventory.of_pack(key)
        skills = []
        for skill in survey.inventory.skills.values():
            sources = {source: tally.uses for source, tally in survey.tallies(skill).items()}
            skills.append(SkillUse(skill.name, skill.pack, skill.layer, *use_of(survey, skill), sources))
        skills.sort(key=lambda skill: (skill.uses is None, -(skill.uses or 0), skill.name))
        periods = {source: (iso(first), iso(last)) for source, (first, last) in survey.usage.periods.items()}
        share = never_used_share(skill.uses for skill in skills)
        return Usage(period_of(survey), periods, share, skills, list(usage_notes(survey)))
