"""Claude Code gives the tools of a plugin's MCP servers longer names. Limits and matchers have to follow."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from skills_manager.adapters.fields import split_list


def _prefix(plugin: str) -> str:
    return f"mcp__plugin_{plugin}_"


def _in_a_plugin(text: str, plugin: str, servers: Collection[str]) -> str:
    for server in servers:
        text = re.sub(rf"\bmcp__({re.escape(server)})(?=__|(?![\w-]))", rf"{_prefix(plugin)}\1", text)
    return text


def tools_in_a_plugin(tools: Any, plugin: str, servers: Collection[str]) -> Any:
    """A subagent's list of tools, with both names. The short one holds for a user who has that server already."""
    names = split_list(tools) if isinstance(tools, str) else list(map(str, tools or ()))
    longer = [long for name in names if (long := _in_a_plugin(name, plugin, servers)) not in names]
    return ", ".join([*names, *longer]) if longer else tools


def matcher_in_a_plugin(matcher: str, plugin: str, servers: Collection[str]) -> str:
    """A hook's matcher, for both names."""
    longer = _in_a_plugin(matcher, plugin, servers)
    return matcher if longer == matcher else f"{matcher}|{longer}"
