"""What MCP servers add to the start of each conversation.

Claude Code and Codex fetch the descriptions of a server's tools on demand, so they start with names alone.
"""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any

from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.health.installed import Installed
from skills_manager.health.tool_settings import CLAUDE, CODEX, mapping, variable
from skills_manager.hub.health.survey import Survey
from skills_manager.kinds.mcp.tools_servers import ToolsServers
from skills_manager.library.settings_files import OUR_SERVER, values_in


def of_the_users(survey: Survey, tool: str) -> tuple[int, tuple[str, ...]]:
    """The tokens of the tool's servers that have been tested, and the names of the others."""
    levels = (ToolsServers(scope) for scope in (survey.scope.user, survey.scope) if scope)
    servers = {entry.name: entry.stored for level in levels for entry in level.of(tool)}  # a project's wins
    tokens, not_measured = 0, []
    for name, stored in servers.items():
        if not (test := survey.server_costs.of(stored) if stored else None):
            not_measured.append(stored.info.id if stored else name)
        elif (names := _names_alone(survey, tool, name, [one.name for one in test.tools])) is None:
            tokens += test.tokens
        else:
            instructions = max(0, test.tokens - sum(one.tokens for one in test.tools))
            tokens += names + instructions
    return tokens, tuple(not_measured)


def of_ours(survey: Survey, tool: str) -> int:
    """The tokens of our own server, or 0 where the tool doesn't have it."""
    if not _is_registered(survey.installed, tool):
        return 0
    offered = _our_tools(survey, tool)
    names = _names_alone(survey, tool, OUR_SERVER, [one["name"] for one in offered])
    return survey.cache.tokens(json.dumps(offered, ensure_ascii=False)) if names is None else names


def _our_tools(survey: Survey, tool: str) -> list[dict[str, Any]]:
    # Imported here, since most homes don't have the server and the overview has to start quickly.
    from skills_manager.hub.routing.mcp import listing

    return listing.shown_to(survey.scope, tool, survey.installed)


def _names_alone(survey: Survey, tool: str, server: str, names: list[str]) -> int | None:
    """The tokens that name a server's tools, or None if this tool sends them whole."""
    if tool == CODEX:
        return survey.cache.tokens(f"- mcp__{server}\n")
    if tool == CLAUDE and variable(survey.inventory.claude, "ENABLE_TOOL_SEARCH").lower() != "false":
        return survey.cache.tokens("".join(f"mcp__{server}__{name}\n" for name in names))
    return None


def _is_registered(installed: Installed, tool: str) -> bool:
    for _, base, places in installed.levels(tool):
        for path in filter(os.path.isfile, (join(base, file) for file in (places.mcp.files if places.mcp else ()))):
            with contextlib.suppress(Problem):  # `doctor` reports it
                if places.mcp and OUR_SERVER in mapping(values_in(installed.boundary.check(path)).get(places.mcp.key)):
                    return True
    return False
