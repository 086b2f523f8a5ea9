"""The editor's form for an MCP server."""

from __future__ import annotations

import re
import shlex
from typing import Any

from skills_manager.adapters.fields import Fields
from skills_manager.adapters.kinds import server, variables
from skills_manager.adapters.kinds.secret_values import Caution, Hider
from skills_manager.adapters.kinds.settings import UNRESTRICTED_IN, Settings
from skills_manager.base.language import later, tr
from skills_manager.base.problem import UsageProblem
from skills_manager.library.editing.kind_fields import (
    EXCEPTIONS,
    Box,
    Column,
    Control,
    Form,
    Hidden,
    Values,
    as_limit,
    as_rows,
    from_rows,
    lists,
)

LOCAL, HTTP, SSE = "stdio", "http", "sse"
LOCAL_KEYS, REMOTE_KEYS = ("command", "args", "env", "cwd"), ("url", "headers")
_CONNECTIONS = {
    LOCAL: later("Local: a program on this machine"),
    HTTP: later("Remote: an address"),
    SSE: later("Remote, with the older SSE"),
}
_LISTS = {"allow", "deny", UNRESTRICTED_IN}
_UNNAMED = "SECRET"
"""A value that is typed before its name may well be one."""


def form() -> Form:
    local, remote = ("connection", LOCAL), ("connection", HTTP, SSE)
    boxes = [
        Box("connection", later("Where it runs"), Control.CHOICE, choices=_CONNECTIONS),
        Box("command", later("Command"), hint=later("Such as: npx"), only_with=local),
        Box("args", later("Arguments"), hint=later("Such as: -y some-mcp"), only_with=local),
        _pairs("env", later("Variables"), later("Add a variable"), "API_TOKEN", local),
        Box("cwd", later("Working folder"), hint=later("Optional"), only_with=local),
        Box("url", later("Address"), hint="https://example.com/mcp", only_with=remote),
        _pairs("headers", later("Headers"), later("Add a header"), "Authorization", remote),
        Box("secrets", later("Secrets"), Control.SECRETS),
        Box("allow", later("May use"), Control.LIST, later("All of its tools, or such as: search, get_issue")),
        Box("deny", later("May not use"), Control.LIST, later("None of its tools, or such as: delete_issue")),
        EXCEPTIONS,
    ]
    return Form(later("Server"), boxes)


def _pairs(key: str, title: str, add: str, example: str, only_with: tuple[str, ...]) -> Box:
    columns = Column(later("Name"), 2, example), Column(later("Value"), 3)
    return Box(key, title, Control.ROWS, add, columns=columns, only_with=only_with)


def values_of(fields: Fields) -> Values:
    found = server.read(fields)
    launch = found.launch
    return {
        "connection": launch.get("type", HTTP) if "url" in launch else LOCAL,
        **{key: launch.get(key, "") for key in ("command", "cwd", "url")},
        "args": from_words(launch.get("args", [])),
        **{key: from_rows([list(pair) for pair in launch.get(key, {}).items()]) for key in ("env", "headers")},
        "allow": as_limit(found.allow),
        "deny": ", ".join(found.deny),
        UNRESTRICTED_IN: ", ".join(found.unrestricted_in),
    }


def changes(fields: Fields, values: Values, edited: set[str]) -> Settings:
    launch = {"server": _launch(fields.section("server"), values, edited)} if edited - _LISTS else {}
    return lists(values, edited & _LISTS) | launch


def _launch(given: Fields, values: Values, edited: set[str]) -> Settings:
    connection = values["connection"]
    if connection not in _CONNECTIONS:
        raise UsageProblem(tr("Use one of: {choices}.", choices=", ".join(_CONNECTIONS)), key="connection")
    used, unused = (LOCAL_KEYS, REMOTE_KEYS) if connection == LOCAL else (REMOTE_KEYS, LOCAL_KEYS)
    if not values[used[0]].strip():
        raise UsageProblem(tr("The server can't do without this."), key=used[0])
    if edited & {"command", "args"}:  # the file may have both in `command`
        edited = edited | {"command", "args"}
    changed: Settings = {key: _launch_value(key, values[key]) or None for key in used if key in edited}
    if "connection" in edited:
        changed |= dict.fromkeys(unused) | {"type": SSE if connection == SSE else None}
    return given.changed(changed)


def _launch_value(key: str, text: str) -> Any:
    if key == "args":
        return as_words(text)
    if key not in ("env", "headers"):
        return text.strip()
    named: dict[str, str] = {}
    for number, (name, value) in enumerate(as_rows(text, key), 1):
        if not re.fullmatch(r"[^\s=:]+", name.strip()) or name.strip() in named:
            raise UsageProblem(tr("Each row needs a name of its own, in one word."), key=key, line=number)
        named[name.strip()] = value
    return named


def as_words(line: str) -> list[str]:
    """Splits as a shell does, except that a backslash is part of a Windows path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return list(words)
    except ValueError:
        raise UsageProblem(tr("A quotation mark is not closed."), key="args") from None


def from_words(words: list[str]) -> str:
    return " ".join(text if re.fullmatch(r"""[^\s"']+""", text) else shlex.quote(text) for text in words)


def hidden(saved: Values, typed: Values, pack: str, caution: Caution) -> Hidden:
    used, unused = (LOCAL_KEYS, REMOTE_KEYS) if typed.get("connection") == LOCAL else (REMOTE_KEYS, LOCAL_KEYS)
    hider = Hider(pack, caution, taken=variables.names_in([typed.get(key, "") for key in used]))
    edited = (key for key in (*used, *unused) if key in typed and typed[key] != saved.get(key))
    return Hidden({key: _hide(hider, key, typed[key], saved.get(key, "")) for key in edited}, hider.found)


def _hide(hider: Hider, key: str, text: str, saved: str) -> str:
    if key == "args":
        try:
            words = as_words(text)
        except UsageProblem:  # a quotation that is still being typed
            words = text.replace('"', " ").replace("'", " ").split()
        known = set(as_words(saved))
        safe = [old if old in known else new for old, new in zip(words, hider.arguments(words), strict=True)]
        return text if safe == words else from_words(safe)
    if key in ("env", "headers"):
        hide, rows = hider.variable if key == "env" else hider.header, as_rows(saved, key)
        return from_rows(
            [
                [name, value] if [name, value] in rows else [hider.text(name), hide(name.strip() or _UNNAMED, value)]
                for name, value in as_rows(text, key)
            ]
        )
    return hider.text(text)
