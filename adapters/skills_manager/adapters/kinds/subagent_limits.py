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
# These can do less than the ability that they belong to, so a list with only one of them doesn't grant that.
_LESSER_TOOLS = ("websearch", "google_web_search", "notebookread", "notebookedit")
_ONLY_LIST_FILES = ("glob", "ls", "list_directory")
_WHOLE_IN_VS_CODE = ("read/readfile", "edit/editfiles", "edit/createfile", "execute/runinterminal", "web/fetch")


def in_order(allowed: Iterable[str]) -> tuple[str, ...]:
    found = set(allowed)
    return (*(one for one in ABILITIES if one in found), *sorted(found - {*ABILITIES}))


def _names(value: Any) -> list[str]:
    if isinstance(value, list):
        return [str(name) for name in value]
    return split_list(value) if isinstance(value, str) else []


def _server_and_tool(ability: str) -> tuple[str, str]:
    server, _, tool = ability.removeprefix(MCP).partition("/")
    return server, tool


class Limits:
    """For a tool that can't limit a subagent, as Codex can't."""

    keys: tuple[str, ...] = ()
    """The fields that `write` replaces."""
    overrules = ""
    """The key of the user's own settings whose rules a subagent's overrule, if any."""

    def read(self, own: Settings) -> Allow:
        return READ_ONLY if own.get("sandbox_mode") == "read-only" else None

    def not_carried(self, limits: Settings) -> list[str]:
        """Of fields that may be limits, names what `read` does not stand for: its answer would allow more."""
        return [key for key, value in limits.items() if (key, value) != ("sandbox_mode", "read-only")]

    def write(self, allow: tuple[str, ...]) -> Settings | None:
        """None if the tool can't enforce this."""
        return None

    def nearest(self, allow: tuple[str, ...]) -> Settings | None:
        """As much of the limit as the tool can enforce."""
        return self.write(allow)

    def lacks(self, allow: tuple[str, ...]) -> list[str]:
        """What is allowed, but that the subagent does not get in this tool."""
        return []

    def with_the_users(self, fields: Settings, theirs: Settings) -> Settings:
        """Repeats in a subagent's fields what the user refuses under `overrules`."""
        return fields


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

    def not_carried(self, limits: Settings) -> list[str]:
        allow, found = self.read(limits), []
        for key, value in limits.items():
            if key == "tools":
                found += [f"tools: {name}" for name in self._widened(_names(value), allow or ())]
            elif key == "disallowedTools" and isinstance(value, str | list):
                found += [f"{key}: {name}" for name in _names(value) if not self._stays_denied(name, allow)]
            elif (key, value) != ("permissionMode", "plan"):
                found.append(key)
        return found

    def _widened(self, listed: list[str], allow: tuple[str, ...]) -> list[str]:
        """The listed tools that would bring a more powerful one along, as a web search would bring fetching."""

        def is_lesser(name: str) -> bool:
            if name in _ONLY_LIST_FILES or name.startswith("search/"):
                return READ not in allow and name != "search/codebase"
            return name in _LESSER_TOOLS or ("/" in name and name not in _WHOLE_IN_VS_CODE)

        whole = {self._ability(name) for name in listed if not is_lesser(name.lower())}
        widened = {*ABILITIES}.intersection(allow) - whole
        return [name for name in listed if self._ability(name) in widened]

    def _stays_denied(self, name: str, allow: Allow) -> bool:
        """A tool that no ability stands for is in no list that we write. A pattern may match one that is."""
        tool = name.partition("(")[0]
        return bool(self._ability(tool)) or (allow is not None and tool.isalpha())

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
    """Cursor has only `readonly`. That leaves the web and MCP servers open, so it enforces no `allow` in full."""

    keys = ("readonly",)

    def read(self, own: Settings) -> Allow:
        return READ_ONLY if own.get("readonly") is True else None

    def not_carried(self, limits: Settings) -> list[str]:
        return [key for key, value in limits.items() if (key, value) != ("readonly", True)]

    def nearest(self, allow: tuple[str, ...]) -> Settings | None:
        return None if EDIT in allow else {"readonly": True}


_OPENCODE_TOOLS = {
    READ: ("read",),
    SEARCH: ("grep", "glob"),
    EDIT: ("edit",),
    SHELL: ("bash",),
    WEB: ("webfetch", "websearch"),
}
_ALL_BUT_ENV_FILES = {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"}
_IN_NO_LIST_OF_OURS = ("task", "skill", "lsp", "question", "todowrite", "todoread")


def _opencode_rules(own: Settings) -> Settings:
    """Its `permission`, after the older `tools` in the same words."""
    old_style, rules = own.get("tools"), own.get("permission") or {}
    switches = old_style.items() if isinstance(old_style, dict) else ()
    as_rules = {
        "edit" if name in ("write", "patch", "multiedit") else name: "allow" if on is True else "deny"
        for name, on in sorted(switches, key=lambda item: item[1] is not True)  # so that a refusal wins
    }
    return as_rules | (rules if isinstance(rules, dict) else {"*": rules})


def _allows_all(rule: Any) -> bool:
    return all(action == "allow" for action in (rule.values() if isinstance(rule, dict) else [rule]))


class OpenCodePermissions(Limits):
    """The last rule that matches wins, and an agent's rules come after the user's and the built-in ones."""

    keys = ("permission", "tools")
    overrules = "permission"

    def read(self, own: Settings) -> Allow:
        rules = _opencode_rules(own)

        def is_denied(tool: str) -> bool:
            rule = rules.get(tool, rules.get("*"))
            return "deny" in rule.values() if isinstance(rule, dict) and tool != "read" else rule == "deny"

        allow = [ability for ability, tools in _OPENCODE_TOOLS.items() if not is_denied(tools[0])]
        servers = [
            MCP + name.removesuffix("_*") for name, rule in rules.items() if name.endswith("_*") and rule != "deny"
        ]
        return None if len(allow) == len(ABILITIES) and rules.get("*") != "deny" else in_order([*allow, *servers])

    def not_carried(self, limits: Settings) -> list[str]:
        allow, rules = self.read(limits), _opencode_rules(limits)
        # A list of what is allowed shuts these out, whatever their own rules say.
        dropped = (tool for ability, tools in _OPENCODE_TOOLS.items() if ability not in (allow or ()) for tool in tools)
        shut_out = () if allow is None else (*dropped, *_IN_NO_LIST_OF_OURS)
        # After another rule, `"*": deny` overrules that one, which `read` does not reckon with.
        tables = (table for key in self.keys if isinstance(table := limits.get(key), dict))
        star_comes_first = all("*" not in list(table)[1:] for table in tables)

        def is_carried(name: str, rule: Any) -> bool:
            return _allows_all(rule) or name in shut_out or ((name, rule) == ("*", "deny") and star_comes_first)

        found = [
            name if isinstance(rule, dict) else f"{name}: {rule}"
            for name, rule in rules.items()
            if not is_carried(name, rule)
        ]
        is_read = {"permission": True, "tools": isinstance(limits.get("tools"), dict)}
        return found + [key for key in limits if not is_read.get(key)]

    def write(self, allow: tuple[str, ...]) -> Settings | None:
        rules: Settings = {"*": "deny"}
        for ability in allow:
            server, tool = _server_and_tool(ability)
            # `allow` would overrule a user who has OpenCode ask first.
            rule = "allow" if ability in READ_ONLY else "ask"
            rules |= dict.fromkeys(_OPENCODE_TOOLS.get(ability, (f"{server}_{tool or '*'}",)), rule)
        return {"permission": rules | ({"read": _ALL_BUT_ENV_FILES} if READ in allow else {})}

    def with_the_users(self, fields: Settings, theirs: Settings) -> Settings:
        rules = dict(fields.get("permission", {}))
        for tool, ours in rules.items():
            rule = theirs.get(tool, theirs.get("*", "allow"))
            if ours != "deny" and not (rule and _allows_all(rule)):
                # Theirs in their order, and then our own refusals.
                by_pattern, own = (each if isinstance(each, dict) else {"*": each} for each in (rule, ours))
                refusals = {pattern: action for pattern, action in own.items() if action == "deny"}
                rules[tool] = {"*": own["*"]} | by_pattern | refusals
        return fields | {"permission": rules} if rules else fields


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
