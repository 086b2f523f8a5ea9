"""The tools that a client is shown, within the scope's token budget."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from typing import Any

from skills_manager.base.problem import Problem
from skills_manager.base.tokens import estimate
from skills_manager.hub.routing.mcp import clients
from skills_manager.hub.routing.mcp.catalogue import FIND, LOAD, RUN, Catalogue, by_default, ignore
from skills_manager.library.serving.served_skill import Skill
from skills_manager.loading.loads import Loader
from skills_manager.selection.scope import Scope

Tool = dict[str, Any]
_RANKS = {"always": 0, "listed": 1, "routed": 2}


def _tool(name: str, description: str, inputs: dict[str, str], *required: str) -> Tool:
    properties = {key: {"type": "string"} | ({"description": text} if text else {}) for key, text in inputs.items()}
    schema = {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})
    return {"name": name, "description": description, "inputSchema": schema}


_FIND = _tool(FIND, "More skills exist than are listed. Find those that fit a task.", {"task": ""}, "task")
_LOAD = _tool(LOAD, f"Get the instructions of a skill that {FIND} named.", {"name": "", "args": ""}, "name")
_RUN = _tool(RUN, "Run a shell command and get its output.", {"command": "", "cwd": "Default: the project."}, "command")


def shown_to(scope: Scope, tool: str, loader: Loader) -> list[Tool]:
    """What a server with no options lists for this tool in the scope."""
    catalogue = by_default(scope).for_tool(tool, ignore)
    return tools(catalogue, ignore, clients.already_in(tool, catalogue, loader))


def tools(catalogue: Catalogue, warn: Callable[[Problem], None], had: Collection[str] = ()) -> list[Tool]:
    """Lists skills as MCP tools while they fit the budget, except those that the client `had` already.

    If any is left out, `find_skills` and `load_skill` are added to reach it, however small the budget.
    """
    fixed = [_RUN] if catalogue.run_command else []
    left = catalogue.budget - sum(map(_cost, fixed)) - estimate('{"tools": []}')
    listed: list[Tool] = []
    skills = catalogue.for_the_model().skills
    new = [skill for key, skill in skills.items() if key not in had]
    for skill in sorted(new, key=_rank):
        try:
            allowed = f" Allowed tools: {skill.allowed_tools}." if skill.allowed_tools else ""
            listed.append(_tool(skill.name, skill.description + allowed, {"args": skill.argument_hint}))
        except Problem as problem:
            warn(problem)
            continue
        left -= _cost(listed[-1])
        if left < 0:
            break
    if len(new) == len(skills) and (left >= 0 or not listed):
        return listed + fixed
    left -= _cost(_FIND) + _cost(_LOAD)
    while listed and left < 0:
        left += _cost(listed.pop())
    return [_FIND, _LOAD, *listed, *fixed]


def _rank(skill: Skill) -> tuple[int, int, str]:
    return -skill.info.priority, _RANKS[skill.load], skill.name


def _cost(tool: Tool) -> int:
    return estimate(json.dumps(tool, ensure_ascii=False))
