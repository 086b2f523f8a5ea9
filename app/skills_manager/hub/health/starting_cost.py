"""The one figure for each tool: the tokens that each conversation starts with, from the user's set-up."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.health import cost, instructions, subagents
from skills_manager.health.listing_budget import Budget
from skills_manager.health.tool_settings import CLAUDE, CODEX
from skills_manager.hub.health import server_listings
from skills_manager.hub.health.survey import Survey, surveyed

# The tokens of the words that a tool adds once there is any instruction file, or any subagent of the user's.
_AROUND_INSTRUCTIONS = {CLAUDE: 50, CODEX: 25}
_AROUND_SUBAGENTS = {CODEX: 438}


class Parts(NamedTuple):
    """In tokens, as the tool sends them: after it has cut its list to fit."""

    skills: int
    commands: int
    instructions: int
    """The user's own instruction files and always-on rules, with what they import."""
    rules: int
    """The rule text that we write."""
    subagents: int
    servers: int
    """The MCP servers that have been tested."""
    our_server: int


class StartingCost(NamedTuple):
    tool: str
    name: str
    tokens: int
    """The sum of `parts`. The tool's own prompt, tools and built-in skills are not in it."""
    parts: Parts
    not_measured: tuple[str, ...]
    """The MCP servers that are not counted, since they have not been tested."""
    limit: Budget
    """The limit that hurts: of the tool's own limits, the one that is fullest."""


def starting_costs(scope_id: str) -> list[StartingCost]:
    """For each tool that is on or found, the dearest first. It reads what is on the disk now, and no logs."""
    with surveyed(scope_id) as survey:
        return of_survey(survey)


def of_survey(survey: Survey) -> list[StartingCost]:
    return sorted((_of_tool(survey, listing) for listing in survey.listings), key=lambda one: -one.tokens)


def _of_tool(survey: Survey, listing: Budget) -> StartingCost:
    tool, inventory, count = listing.tool, survey.inventory, survey.cache.tokens
    own_text = sum(map(count, instructions.users_own(survey.installed, tool, inventory.rules[tool], inventory.codex)))
    agents = sum(map(count, subagents.listing(survey.installed, tool, inventory.plugins)))
    servers, not_measured = server_listings.of_the_users(survey, tool)
    parts = Parts(
        listing.skill_tokens,
        listing.command_tokens,
        own_text and own_text + _AROUND_INSTRUCTIONS.get(tool, 0),
        cost.split(inventory.entries[tool])[1],
        agents and agents + _AROUND_SUBAGENTS.get(tool, 0),
        servers,
        server_listings.of_ours(survey, tool),
    )
    limits = (budget for budget in survey.budgets if budget.tool == tool and budget.limit)
    fullest = max(limits, key=lambda budget: budget.used / budget.limit, default=listing)
    return StartingCost(tool, listing.name, sum(parts), parts, not_measured, fullest)
