"""The settings of a subagent, server or hook as the text fields of an editor, and edited fields as settings again."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from skills_manager.adapters.fields import Fields, split_list, word
from skills_manager.adapters.kinds import hook, server, settings, subagent
from skills_manager.adapters.kinds.hook import Hook
from skills_manager.adapters.kinds.settings import UNRESTRICTED_IN, Settings
from skills_manager.adapters.pack import HOOK, SERVER, SUBAGENT
from skills_manager.base.language import tr
from skills_manager.base.problem import UsageProblem

Values = dict[str, str]
NOTHING = "[]"
"""An `allow` that allows nothing. An empty field allows everything."""
CONNECTIONS = LOCAL, HTTP, SSE = "stdio", "http", "sse"
LOCAL_KEYS, REMOTE_KEYS = ("command", "args", "env", "cwd"), ("url", "headers")


def as_rows(text: str, key: str = "") -> list[list[str]]:
    """A field with rows, such as a server's variables, holds them as JSON."""
    try:
        rows = json.loads(text or "[]")
    except ValueError:
        rows = None
    width = 5 if key == "hooks" else 2
    if isinstance(rows, list) and all(
        isinstance(row, list) and len(row) == width and all(isinstance(cell, str) for cell in row) for row in rows
    ):
        return rows
    raise UsageProblem(tr("Change `{key}` in the app's editor, or in the file.", key=key), key=key)


def from_rows(rows: list[list[str]]) -> str:
    return json.dumps(rows, ensure_ascii=False) if rows else ""


def as_words(line: str) -> list[str]:
    """Splits as a shell does, except that a backslash is part of a Windows path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return list(words)
    except ValueError:
        raise UsageProblem(tr("A quotation mark is not closed."), key="args") from None


def from_words(words: list[str]) -> str:
    return " ".join(one if re.fullmatch(r"""[^\s"']+""", one) else shlex.quote(one) for one in words)


def _limit(allow: tuple[str, ...] | None) -> str:
    return "" if allow is None else ", ".join(allow) or NOTHING


def values_of(kind: str, fields: Fields) -> Values:
    if kind == SUBAGENT:
        agent = subagent.read(fields)
        return {"allow": _limit(agent.allow), UNRESTRICTED_IN: ", ".join(agent.unrestricted_in)}
    if kind == SERVER:
        return _server_values(server.read(fields))
    if kind == HOOK:
        rows = [
            [one.event, one.matcher, one.command, str(one.timeout or ""), json.dumps(one.further) * bool(one.further)]
            for one in hook.read(fields)
        ]
        return {"hooks": from_rows(rows)}
    return {}


def _server_values(found: server.Server) -> Values:
    launch = found.launch
    return {
        "connection": launch.get("type", HTTP) if "url" in launch else LOCAL,
        **{key: launch.get(key, "") for key in ("command", "cwd", "url")},
        "args": from_words(launch.get("args", [])),
        **{key: from_rows([list(pair) for pair in launch.get(key, {}).items()]) for key in ("env", "headers")},
        "allow": _limit(found.allow),
        "deny": ", ".join(found.deny),
        UNRESTRICTED_IN: ", ".join(found.unrestricted_in),
    }


def changes(kind: str, fields: Fields, values: Values, edited: set[str]) -> Settings:
    """The keys of `skill.yaml` to change for the `edited` ones among `values`. None removes a key."""
    lists = edited & {"allow", "deny", UNRESTRICTED_IN}
    changed: Settings = {key: split_list(values[key]) if values[key].strip() else None for key in sorted(lists)}
    if kind == SUBAGENT and "allow" in edited and changed["allow"] is None:
        _refuse_if_still_limited(fields)
    if kind == SERVER and edited - lists:
        changed["server"] = _launch(fields.section("server"), values, edited)
    if "hooks" in edited:
        rows = as_rows(values["hooks"], "hooks")
        changed |= hook.as_settings([_hook(number, *row) for number, row in enumerate(rows, 1)])
    return changed


def _refuse_if_still_limited(fields: Fields) -> None:
    if subagent.read(settings.as_fields(fields.changed({"allow": None}))).allow is not None:
        message = tr("One tool's own fields limit this subagent, and that holds for every tool.")
        raise UsageProblem(message, fix=tr("Tick what it may use, or take that limit out of skill.yaml."), key="allow")


def _launch(given: Fields, values: Values, edited: set[str]) -> Settings:
    connection = values["connection"]
    if connection not in CONNECTIONS:
        raise UsageProblem(tr("Use one of: {choices}.", choices=", ".join(CONNECTIONS)), key="connection")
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


def _hook(number: int, event: str, matcher: str, command: str, timeout: str, further: str) -> Hook:
    if not command.strip():
        raise UsageProblem(tr("This hook has no `command`."), key="hooks", line=number)
    if not re.fullmatch(r"[0-9]{0,9}", word(timeout)):
        raise UsageProblem(tr("The timeout must be a whole number of seconds."), key="hooks", line=number)
    return Hook(event, command.strip(), matcher.strip(), int(word(timeout) or 0), json.loads(further or "{}"))
