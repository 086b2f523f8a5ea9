"""What a subagent may do, in each tool's own words and back. A translation never allows more than was asked for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from skills_manager.adapters.fields import split_list
from skills_manager.adapters.kinds.settings import Settings

ABILITIES = READ, SEARCH, EDIT, SHELL, WEB = "read", "search", "edit", "shell", "web"
MCP = "mcp:"
"""`mcp:SERVER` allows all of a server's tools, and `mcp:SERVER/TOOL` one."""
Allow = tuple[str, ...] | None
"""None allows everything."""
READ_ONLY = (READ, SEARCH)


def in_order(allowed: Iterable[str]) -> tuple[str, ...]:
    found = set(allowed)
    return (*(one for one in ABILITIES if one in found), *sorted(found - {*ABILITIES}))


def _names(value: Any) -> list[str]:
    return (
        split_list(value)
        if isinstance(value, str)
        else [str(name) for name in value]
        if isinstance(value, list)
        else []
    )


def _server_and_tool(ability: str) -> tuple[str, str]:
    server, _, tool = ability.removeprefix(MCP).partition("/")
    return server, tool


class Limits:
    """For a tool that can't limit a subagent, as Codex can't."""

    keys: tuple[str, ...] = ()
    """The fields that `write` replaces."""

    def read(self, own: Settings) -> Allow:
        return READ_ONLY if own.get("sandbox_mode") == "read-only" else None

    def write(self, allow: tuple[str, ...]) -> Settings | None:
        """None if the tool can't enforce this."""
        return None

    def lacks(self, allow: tuple[str, ...]) -> list[str]:
        """What is allowed, but that the subagent does not get in this tool."""
        return []


class ToolList(Limits):
    """A field `tools` lists all that the subagent may use."""

    keys = ("tools",)

    def __init__(self, names: str, mcp: tuple[str, str] | None, others: str = "||||") -> None:
        """`names` has the tools for each ability, with `|` between the abilities. `others` are read but not written.

        `mcp` has the patterns for a whole server and for one of its tools.
        """
        self._names, self._mcp = dict(zip(ABILITIES, map(str.split, names.split("|")), strict=True)), mcp
        self._ability_of = {
            name.lower(): ability
            for listed in (names, others)
            for ability, some in zip(ABILITIES, listed.split("|"), strict=True)
            for name in some.split()
        }

    def _ability(self, name: str) -> str:
        """'' for a tool that no ability stands for, and for one with a pattern such as `Bash(git diff:*)`."""
        group, _, inside = name.lower().partition("/")  # VS Code writes `search/codebase`
        if known := self._ability_of.get(name.lower()) or (inside and self._ability_of.get(group)):
            return known
        for pattern in self._mcp[::-1] if self._mcp else ():
            as_regex = re.escape(pattern).replace("SERVER", r"([\w.-]+?)").replace("TOOL", r"([\w.-]+|\*)")
            if found := re.fullmatch(as_regex, name):
                return MCP + "/".join(part for part in found.groups() if part != "*")
        return ""

    def read(self, own: Settings) -> Allow:
        listed = _names(own.get("tools"))
        is_limited = own.get("tools") not in (None, "") and "*" not in listed
        allow = set(filter(None, map(self._ability, listed))) if is_limited else None
        denied = {self._ability(name.partition("(")[0]) for name in _names(own.get("disallowedTools"))}
        if own.get("permissionMode") == "plan":
            denied |= {EDIT, SHELL}
        if denied - {""}:
            servers = {_server_and_tool(one)[0] for one in denied if one.startswith(MCP)}
            allow = {
                one
                for one in (ABILITIES if allow is None else allow)
                if one not in denied and _server_and_tool(one)[0] not in servers
            }
        return None if allow is None else in_order(allow)

    def write(self, allow: tuple[str, ...]) -> Settings | None:
        names = [name for ability in allow for name in self._names.get(ability, ())]
        for server, tool in (_server_and_tool(one) for one in allow if one.startswith(MCP)):
            names += [self._mcp[bool(tool)].replace("TOOL", tool).replace("SERVER", server)] if self._mcp else []
        # Some tools take an empty list for no limit at all.
        return {"tools": names} if names else None

    def lacks(self, allow: tuple[str, ...]) -> list[str]:
        return [one for one in allow if one.startswith(MCP) and not self._mcp]


class ClaudeTools(ToolList):
    def write(self, allow: tuple[str, ...]) -> Settings | None:
        listed = super().write(allow)
        return listed and {"tools": ", ".join(listed["tools"])}


class CursorFlag(Limits):
    """Cursor has only `readonly`, which stops edits and the commands that change something."""

    keys = ("readonly",)

    def read(self, own: Settings) -> Allow:
        return READ_ONLY if own.get("readonly") is True else None

    def write(self, allow: tuple[str, ...]) -> Settings | None:
        return {} if {*ABILITIES} <= {*allow} else None if EDIT in allow else {"readonly": True}


_OPENCODE_TOOLS = {
    READ: ("read",),
    SEARCH: ("grep", "glob"),
    EDIT: ("edit",),
    SHELL: ("bash",),
    WEB: ("webfetch", "websearch"),
}
_ALL_BUT_ENV_FILES = {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"}


class OpenCodePermissions(Limits):
    """The last rule that matches wins, and an agent's rules come after the user's and the built-in ones."""

    keys = ("permission", "tools")

    def read(self, own: Settings) -> Allow:
        old_style, rules = own.get("tools"), own.get("permission") or {}
        rules = {"*": rules} if isinstance(rules, str) else dict(rules)
        if isinstance(old_style, dict):
            switches = sorted(old_style.items(), key=lambda item: item[1] is False)  # so that a refusal wins
            rules = {
                "edit" if name in ("write", "patch") else name: "allow" if on else "deny" for name, on in switches
            } | rules

        def is_denied(tool: str) -> bool:
            rule = rules.get(tool, rules.get("*"))
            return "deny" in rule.values() if isinstance(rule, dict) and tool != "read" else rule == "deny"

        allow = [ability for ability, tools in _OPENCODE_TOOLS.items() if not is_denied(tools[0])]
        servers = [
            MCP + name.removesuffix("_*") for name, rule in rules.items() if name.endswith("_*") and rule != "deny"
        ]
        return None if len(allow) == len(ABILITIES) and rules.get("*") != "deny" else in_order([*allow, *servers])

    def write(self, allow: tuple[str, ...]) -> Settings | None:
        rules: Settings = {"*": "deny"}
        for ability in allow:
            server, tool = _server_and_tool(ability)
            # `allow` would overrule a user who has OpenCode ask first.
            rule = "allow" if ability in READ_ONLY else "ask"
            rules |= dict.fromkeys(_OPENCODE_TOOLS.get(ability, (f"{server}_{tool or '*'}",)), rule)
        return {"permission": rules | ({"read": _ALL_BUT_ENV_FILES} if READ in allow else {})}


LIMITS: dict[str, Limits] = {
    "claude-code": ClaudeTools(
        "Read|Grep Glob|Edit Write|Bash|WebFetch WebSearch",
        ("mcp__SERVER", "mcp__SERVER__TOOL"),
        "NotebookRead|LS|MultiEdit NotebookEdit|PowerShell|",
    ),
    "codex": Limits(),
    "cursor": CursorFlag(),
    "copilot": ToolList(
        "read|search|edit|execute|web",
        ("SERVER/*", "SERVER/TOOL"),
        "view|grep glob codebase|write multiedit editFiles create|shell bash powershell runCommands|webfetch fetch",
    ),
    "gemini-cli": ToolList(
        "read_file|grep_search glob|replace write_file|run_shell_command|web_fetch google_web_search",
        ("mcp_SERVER_*", "mcp_SERVER_TOOL"),
        "read_many_files|list_directory search_file_content|||",
    ),
    "opencode": OpenCodePermissions(),
    "cline": ToolList("read_files|search_codebase|editor apply_patch|run_commands|fetch_web_content", None),
}
