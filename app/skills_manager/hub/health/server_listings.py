"""What MCP servers add to the start of each conversation."""

from __future__ import annotations

import json

from skills_manager.hub.health.survey import Survey
from skills_manager.kinds.mcp.tools_servers import ToolsServers
from skills_manager.library.settings_files import OUR_SERVER


def of_the_users(survey: Survey, tool: str) -> tuple[int, tuple[str, ...]]:
    """The tokens of the tool's servers that have been tested, and the names of the others."""
    packs = {"user": ToolsServers(survey.scope.user or survey.scope), "project": ToolsServers(survey.scope)}
    tokens, not_measured = 0, []
    for server in survey.loader.servers(tool):
        if not server.is_on or server.name == OUR_SERVER:
            continue
        stored = packs[server.layer].pack_of(server.name, server.path)
        if not (test := survey.server_costs.of(stored) if stored else None):
            not_measured.append(stored.info.id if stored else server.name)
        elif line := survey.loader.prompt(tool).server_line(server.name, [offered.name for offered in test.tools]):
            instructions = max(0, test.tokens - sum(offered.tokens for offered in test.tools))
            tokens += survey.memo.tokens(line) + instructions
        else:
            tokens += test.tokens
    return tokens, tuple(not_measured)


def of_ours(survey: Survey, tool: str) -> int:
    """The tokens of our own server, or 0 where the tool doesn't have it."""
    if not any(server.name == OUR_SERVER and server.is_on for server in survey.loader.servers(tool)):
        return 0
    # Imported here, since most homes don't have the server and the overview has to start quickly.
    from skills_manager.hub.routing.mcp import listing

    shown = listing.shown_to(survey.scope, tool, survey.loader)
    line = survey.loader.prompt(tool).server_line(OUR_SERVER, [offered["name"] for offered in shown])
    return survey.memo.tokens(json.dumps(shown, ensure_ascii=False) if line is None else line)
