"""Registering the server in a tool's own settings."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple

from skills_manager.adapters.documents import json_edit, toml_tables
from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.own_command import own_command
from skills_manager.base.paths import USER
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.base.text import decode_exact
from skills_manager.hub.workspace import Workspace
from skills_manager.settings.files import tool_id
from skills_manager.sync import writer

NAME = "skills-manager"


class Client(NamedTuple):
    user: str
    project: str
    """'' where the tool has no such file."""
    key: str = "mcpServers"
    type: str = ""


TOOLS = {
    "claude-code": Client("~/.claude.json", ".mcp.json", type="stdio"),
    "codex": Client("~/.codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "cursor": Client("~/.cursor/mcp.json", ".cursor/mcp.json", type="stdio"),
    "cline": Client("~/.cline/data/settings/cline_mcp_settings.json", ""),
    "copilot": Client("~/.copilot/mcp-config.json", ".mcp.json", type="stdio"),
    "gemini-cli": Client("~/.gemini/settings.json", ".gemini/settings.json"),
    "opencode": Client("~/.config/opencode/opencode.json", "opencode.json", "mcp", "local"),
}


class ClientSettings:
    """One tool's file, as it is now."""

    def __init__(self, workspace: Workspace, tool: str, scope_id: str) -> None:
        self.key, self.path, self.scope_id = TOOLS[tool].key, settings_file(workspace, tool, scope_id), scope_id
        # Not `read_text`: Claude Code keeps its history in this file, far past that limit.
        found = disk.read(self.path)
        self.text = decode_exact(disk.whole(self.path, found), self.path) if found else None
        self.values = (toml_tables.load if self.path.endswith(".toml") else json_edit.load)(self.text or "", self.path)
        self.servers = self.values.get(self.key, {})
        if not isinstance(self.servers, dict) or not isinstance(self.servers.get(NAME, {}), dict):
            raise Problem(
                tr("`{key}` should map names to servers.", key=self.key), path=self.path, fix=tr("Mend it first.")
            )
        self.entry: dict[str, Any] | None = self.servers.get(NAME)

    def holding(self, entry: dict[str, Any] | None) -> str:
        if self.path.endswith(".toml"):
            return toml_tables.put(self.text or "", self.key, NAME, entry, self.path)
        servers = {name: server for name, server in (self.servers | {NAME: entry}).items() if name != NAME or entry}
        values = {key: value for key, value in (self.values | {self.key: servers}).items() if key != self.key or value}
        # Alone in a file, the key stays: these files are invalid without it.
        return json_edit.edit(self.text or "", values or {self.key: {}}, self.path)

    def removal(self) -> writer.Batch:
        """A file that holds nothing else goes too."""
        if self.entry is None:
            return writer.Batch([])
        rest = self.holding(None)
        is_blank = "".join(rest.split()) in ("", f"{{{json.dumps(self.key)}:{{}}}}")
        goes = is_blank and not os.path.islink(self.path)
        return writer.edit(self.path, self.text, None if goes else rest, self.scope_id)


def is_installed(tool: str, scope_id: str) -> bool:
    tool = _known(tool)
    if scope_id != USER and not TOOLS[tool].project:
        return False
    with Workspace.reading() as workspace:
        return ClientSettings(workspace, tool, scope_id).entry is not None


def install(tool: str, scope_id: str) -> list[str]:
    """Returns the files that changed. Options and variables that the user added to the entry stay."""
    tool = _known(tool)
    with Workspace.writing("mcp install") as (workspace, run):
        settings = ClientSettings(workspace, tool, scope_id)
        entry = _entry(workspace, tool, scope_id, settings.entry or {})
        if entry == settings.entry:
            return []
        changed = settings.holding(entry)
        workspace.register(scope_id, run)
        run.must(writer.edit(settings.path, settings.text, changed, scope_id))
        return [settings.path]


def uninstall(tool: str, scope_id: str) -> list[str]:
    tool = _known(tool)
    with Workspace.writing("mcp uninstall") as (workspace, run):
        settings = ClientSettings(workspace, tool, scope_id)
        run.must(settings.removal())
        return [] if settings.entry is None else [settings.path]


def _known(typed: str) -> str:
    if (tool := tool_id(typed)) not in TOOLS:
        raise UsageProblem(
            f"The server can be registered in {', '.join(TOOLS)}, but not in '{typed}'.",
            fix="In another tool's MCP settings, add a stdio server that runs `skm mcp`.",
        )
    return tool


def settings_file(workspace: Workspace, tool: str, scope_id: str) -> str:
    client, toolbox = TOOLS[tool], workspace.toolbox
    if scope_id != USER:
        if not client.project:
            raise UsageProblem(f"{tool} reads MCP servers only at the user level.", fix="Add --user.")
        path = f"{workspace.scope(scope_id).root}/{client.project}"
    elif tool == "claude-code" and os.environ.get("CLAUDE_CONFIG_DIR"):
        path = toolbox.expand(toolbox.tools[tool], "~/.claude/.claude.json")
    else:
        path = toolbox.expand(toolbox.tools[tool], client.user)
    if tool == "opencode" and os.path.exists(path + "c"):
        path += "c"
    return workspace.boundary(scope_id).check(path)


def _entry(workspace: Workspace, tool: str, scope_id: str, old: dict[str, Any]) -> dict[str, Any]:
    """A project's file may be committed, so it names `skm` and no path."""
    was = old.get("command" if tool == "opencode" else "args")
    options = was[was.index("mcp") + 1 :] if isinstance(was, list) and "mcp" in was else []
    command = [*(own_command() if scope_id == USER else ["skm"]), "mcp", *options]
    entry = old | ({"type": TOOLS[tool].type} if TOOLS[tool].type else {})
    entry |= {"command": command} if tool == "opencode" else {"command": command[0], "args": command[1:]}
    variables = {}
    if scope_id == USER and os.environ.get("SKILLS_MANAGER_ROOT"):  # tools pass on little of their environment
        variables["SKILLS_MANAGER_ROOT"] = workspace.paths.root
    if scope_id != USER and tool == "cursor":  # it need not start a server in the project
        variables["SKILL2MCP_WORKDIR"] = "${workspaceFolder}"
    key = "environment" if tool == "opencode" else "env"
    if variables and isinstance(old.get(key, {}), dict):
        entry[key] = variables | old.get(key, {})
    return entry
