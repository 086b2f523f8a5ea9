"""What our own MCP server adds to each conversation of a tool that has it."""

from __future__ import annotations

import contextlib
import json
import os

from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.health.installed import Installed
from skills_manager.health.tool_settings import CLAUDE, CODEX, mapping
from skills_manager.library.settings_files import OUR_SERVER, values_in
from skills_manager.selection.scope import Scope


def listing_text(scope: Scope, installed: Installed, tool: str) -> str:
    """'' where the tool doesn't have our server. Claude Code and Codex fetch a tool's description only on demand."""
    if not _is_registered(installed, tool):
        return ""
    if tool == CODEX:
        return f"- mcp__{OUR_SERVER}\n"
    # Imported here, since most homes don't have the server and the overview has to start quickly.
    from skills_manager.hub.routing.mcp import listing
    from skills_manager.hub.routing.mcp.catalogue import Catalogue
    from skills_manager.library.served_skill import Skill

    skills = {key: Skill.of(chosen.stored, chosen.load) for key, chosen in scope.available.items()}
    offered = listing.tools(Catalogue(scope.id, False, scope.budget, skills), lambda problem: None)
    if tool == CLAUDE:
        return "".join(f"mcp__{OUR_SERVER}__{one['name']}\n" for one in offered)
    return json.dumps(offered, ensure_ascii=False)


def _is_registered(installed: Installed, tool: str) -> bool:
    for _, base, places in installed.levels(tool):
        for path in filter(os.path.isfile, (join(base, file) for file in (places.mcp.files if places.mcp else ()))):
            with contextlib.suppress(Problem):  # `doctor` reports it
                if places.mcp and OUR_SERVER in mapping(values_in(installed.boundary.check(path)).get(places.mcp.key)):
                    return True
    return False
