"""Finds what makes a tool throw away a whole settings file."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator

from skills_manager.adapters import frontmatter
from skills_manager.adapters.documents import json_settings
from skills_manager.adapters.tools import Places
from skills_manager.base import remedies
from skills_manager.base.language import tr
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.health import subagents
from skills_manager.health.doctor import Finding
from skills_manager.health.installed import Installed
from skills_manager.health.tool_settings import CLAUDE
from skills_manager.library import settings_files


def unreadable(installed: Installed, tool: str) -> Iterator[Problem]:
    """The tool's files of servers and hooks that don't parse, at the scope's own level."""
    _, base, places = installed.levels(tool)[0]
    for path in dict.fromkeys(join(base, file) for file in _settings_of(places) if file):
        try:
            if installed.boundary.lets(path):
                settings_files.values_in(path)
        except Problem as problem:
            yield problem


def _settings_of(places: Places) -> Iterator[str]:
    yield from places.mcp.files if places.mcp else ()
    yield from (places.hooks.path, *places.hooks.also_read) if places.hooks else ()
    yield from (places.pack_hooks.path, places.pack_hooks.local) if places.pack_hooks else ()


def rejected(installed: Installed, tool: str) -> Iterator[Finding]:
    """What we can read and the tool can't."""
    _, base, places = installed.levels(tool)[0]
    if tool == CLAUDE and places.mcp and os.path.basename(places.mcp.path) == ".mcp.json":
        path = join(base, places.mcp.path)
        if line := _not_plain_json(clean(installed.text(path)), path):
            message = tr("A comment or a trailing comma makes Claude Code ignore every server in this file.")
            yield Finding(tool, "comment", message, tr("Take it out."), f"{path}:{line}")
    for path in subagents.files_in(installed, base, places) if places.subagent_format == "opencode" else ():
        if line := _tools_as_in_claude(clean(installed.text(path)), path):
            message = tr("`tools` is written as for Claude Code, which makes OpenCode reject its whole configuration.")
            fix = remedies.USE_PERMISSION_KEY
            yield Finding(tool, "agent-tools", message, fix, f"{path}:{line}")


def _not_plain_json(text: str, path: str) -> int:
    """The first line that only a lenient parser takes, or 0."""
    with contextlib.suppress(Problem):  # `unreadable` reports that
        json_settings.load(text, path)
        try:
            json.loads(text if text.strip() else "{}")
        except json.JSONDecodeError as error:
            return error.lineno
    return 0


def _tools_as_in_claude(text: str, path: str) -> int:
    """The line of a `tools` that is a text or a list, or 0. OpenCode wants a mapping."""
    with contextlib.suppress(Problem):
        fields = frontmatter.split(text, path).fields(path)
        if fields.raw("tools") and not isinstance(fields.raw("tools"), dict):
            return fields.problem("tools", "", "").line
    return 0
