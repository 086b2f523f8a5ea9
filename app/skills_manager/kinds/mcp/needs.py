"""The variables and programs that delivered servers need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from skills_manager.adapters.kinds import server_entries, variables
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.execution import programs
from skills_manager.health.doctor import Finding
from skills_manager.kinds.mcp import server_variables
from skills_manager.kinds.mcp.tools_servers import ServerEntry, ToolsServers
from skills_manager.kinds.needs import no_program, unset
from skills_manager.selection.scope import Scope


def lacking(scope: Scope, set_by_tool: Mapping[str, list[str]]) -> Iterator[Finding]:
    servers = ToolsServers(scope)
    for tool in (tool for tool in (*scope.tools, *scope.personal_tools) if tool in scope.toolbox.tools):
        for entry in servers.of(tool):
            yield from _of_server(scope, entry, set_by_tool.get(tool, ()))


def _of_server(scope: Scope, entry: ServerEntry, set_in_tool: Iterable[str]) -> Iterator[Finding]:
    """The entry is read from the tool's file, so a value that is written there is not asked for."""
    if not entry.stored:
        return
    try:
        server, written_in = server_entries.from_entry(entry.name, entry.values, entry.place)
    except Problem:  # sync reports it
        return
    values = server_variables.from_environment(server.launch) | server_variables.set_by_tools(scope)
    if "envFile" not in entry.values:
        yield from unset(entry.stored, variables.needed(server.launch), [*written_in, *values, *set_in_tool])
    launch = server_variables.filled(server.launch, written_in | values)
    program, cwd = launch.get("command", ""), join(scope.root, launch.get("cwd", ""))
    if program and "${" not in program and not programs.find(program, cwd, launch.get("env", {}).get("PATH")):
        yield no_program(entry.stored, server.launch["command"])
