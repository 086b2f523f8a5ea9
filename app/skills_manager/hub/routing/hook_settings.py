"""Putting the prompt hook into a tool's settings, and taking it out."""

from __future__ import annotations

import copy
import os
import re
import shlex
from typing import Any, NamedTuple

from skills_manager.adapters.documents import json_edit
from skills_manager.base.language import later, tr
from skills_manager.base.own_command import own_command
from skills_manager.base.paths import USER, join, posix, read_text
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.hub.workspace import Workspace
from skills_manager.sync import writer


class _Tool(NamedTuple):
    user_file: str
    project_file: str
    event: str
    timeout: int
    afterwards: str = ""


TOOLS = {
    "claude-code": _Tool("~/.claude/settings.json", ".claude/settings.local.json", "UserPromptSubmit", 10),
    "codex": _Tool(
        "~/.codex/hooks.json",
        ".codex/hooks.json",
        "UserPromptSubmit",
        10,
        later("Codex skips it until you trust it in `/hooks`."),
    ),
    "gemini-cli": _Tool("~/.gemini/settings.json", ".gemini/settings.json", "BeforeAgent", 10_000),  # in milliseconds
}
_OURS = re.compile(r"(?:skm|skills_manager\.cli)\S* hook run\b")


def settings_file(workspace: Workspace, tool: str, scope_id: str) -> str:
    if tool not in TOOLS:
        raise UsageProblem(
            f"{tool} has no prompt hook that we know.",
            fix=f"Name one of: {', '.join(TOOLS)}.",
        )
    if scope_id == USER:
        return workspace.toolbox.expand(workspace.toolbox.tools[tool], TOOLS[tool].user_file)
    return workspace.boundary(scope_id).check(join(scope_id, TOOLS[tool].project_file))


def _command(tool: str, path: str, scope_id: str) -> str:
    """A file that a project may commit gets no path of this machine."""
    start = own_command() if scope_id == USER or ".local." in path else ["skm"]
    words = [*map(posix, start), "hook", "run", "--tool", tool]
    return " ".join(f'"{word}"' if " " in word else word for word in words) if os.name == "nt" else shlex.join(words)


def _groups(values: dict[str, Any], event: str, path: str) -> list[dict[str, Any]]:
    hooks = values.setdefault("hooks", {})
    groups = hooks.setdefault(event, []) if isinstance(hooks, dict) else None
    if not isinstance(groups, list) or not all(
        isinstance(g, dict) and isinstance(g.get("hooks", []), list) for g in groups
    ):
        raise Problem(tr("Its `hooks` are not laid out as the tool's docs say."), path=path, fix=tr("Mend them first."))
    return groups


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_OURS.search(str(hook.get("command"))))


def installed(scope_id: str) -> dict[str, bool]:
    found = {}
    with Workspace.reading() as workspace:
        for tool in TOOLS:
            try:
                found[tool] = bool(_OURS.search(read_text(settings_file(workspace, tool, scope_id)) or ""))
            except Problem:
                found[tool] = False
    return found


def switch(names: list[str], scope_id: str, on: bool) -> dict[str, str]:
    """With no names, the tools that are on or found. Returns each tool's settings file."""
    with Workspace.writing("hook install" if on else "hook uninstall") as (workspace, run):
        scope = workspace.register(scope_id, run) if on else workspace.scope(scope_id)
        usual = [tool for tool in TOOLS if not on or tool in scope.tools or workspace.toolbox.detected(tool)]
        if not (tools := [workspace.tool_id(name) for name in names] or usual):
            raise UsageProblem("No tool with a prompt hook was found.", fix=f"Name one of: {', '.join(TOOLS)}.")
        files = {tool: settings_file(workspace, tool, scope_id) for tool in tools}
        run.must(*(edit(workspace, tool, path, scope_id, on) for tool, path in files.items()))
        return files


def edit(workspace: Workspace, tool: str, path: str, scope_id: str, on: bool) -> writer.Batch:
    text, event = read_text(path), TOOLS[tool].event
    old = json_edit.load(text or "", path)
    values = copy.deepcopy(old)
    groups = _groups(values, event, path)
    ours = [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
    # What the file lacked before the hook went in is taken out with it; what it had, even empty, stays.
    lacked = f"hook lacked {path}"
    if on and ours:
        ours[0]["command"] = _command(tool, path, scope_id)
    elif on:
        depth = 3 if text is None else 2 if "hooks" not in old else int(event not in old["hooks"])
        workspace.state.set_fact(lacked, str(depth))
        groups.append(
            {"hooks": [{"type": "command", "command": _command(tool, path, scope_id), "timeout": TOOLS[tool].timeout}]}
        )
    elif not ours:
        return writer.Batch([])
    else:
        groups[:] = [group for group in groups if not group.get("hooks") or not all(map(_is_ours, group["hooks"]))]
        for group in groups:
            group.get("hooks", [])[:] = [hook for hook in group.get("hooks", []) if not _is_ours(hook)]
        depth = int(workspace.state.fact(lacked) or 2)
        if depth > 0 and not groups:
            del values["hooks"][event]
        if depth > 1 and not values["hooks"]:
            del values["hooks"]
        if depth > 2 and json_edit.edit(text or "", values, path).strip() == "{}":
            return writer.edit(path, text, None, scope_id)
    return writer.edit(path, text, json_edit.edit(text or "", values, path), scope_id)
