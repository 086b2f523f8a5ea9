"""The prompt hook and the MCP server as one list of switches, for the app."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.base.language import tr
from skills_manager.base.paths import USER
from skills_manager.base.problem import Problem
from skills_manager.hub.routing import hook_settings, mcp_settings
from skills_manager.hub.workspace import Workspace


class Channel(NamedTuple):
    kind: str
    tool: str
    name: str
    on: bool


def listing(scope_id: str) -> list[Channel]:
    with Workspace.reading() as workspace:
        names = {key: tool.name for key, tool in workspace.toolbox.tools.items()}
    found = [Channel("hook", tool, names.get(tool, tool), on) for tool, on in hook_settings.installed(scope_id).items()]
    for tool, client in mcp_settings.TOOLS.items():
        if scope_id == USER or client.project:
            try:
                on = mcp_settings.is_installed(tool, scope_id)
            except Problem:  # switching it on will say what is wrong with its settings
                on = False
            found.append(Channel("mcp", tool, names.get(tool, tool), on))
    return found


def switch(channel: Channel, scope_id: str) -> str:
    """To the state that `channel` holds. Returns what the user still has to do, if anything."""
    if channel.kind == "mcp":
        (mcp_settings.install if channel.on else mcp_settings.uninstall)(channel.tool, scope_id)
        return ""
    hook_settings.switch([channel.tool], scope_id, channel.on)
    return tr(hook_settings.TOOLS[channel.tool].afterwards) if channel.on else ""
