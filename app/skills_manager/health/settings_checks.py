"""Finds what makes a tool throw away a whole settings file."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator

from skills_manager.adapters.by_tool import own_way
from skills_manager.adapters.documents import json_settings, opening
from skills_manager.adapters.tools import Places
from skills_manager.base.language import tr
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.health.doctor import Finding
from skills_manager.loading.loads import Loader


def unreadable(loader: Loader, tool: str) -> Iterator[Problem]:
    """The tool's files of servers and hooks that don't parse, at the scope's own level."""
    _, base, places = loader.levels(tool)[0]
    for path in dict.fromkeys(join(base, file) for file in _settings_of(places) if file):
        try:
            if loader.is_file(path):
                opening.load_settings(loader.files.text(path) or "", path)
        except Problem as problem:
            yield problem


def _settings_of(places: Places) -> Iterator[str]:
    yield from places.mcp.files if places.mcp else ()
    yield from (places.hooks.path, *places.hooks.also_read) if places.hooks else ()
    yield from (places.pack_hooks.path, places.pack_hooks.local) if places.pack_hooks else ()


def rejected(loader: Loader, tool: str) -> Iterator[Finding]:
    """What we can read and the tool can't."""
    _, base, places = loader.levels(tool)[0]
    if places.mcp and places.mcp.plain_json:
        path = join(base, places.mcp.path)
        if line := _not_plain_json(clean(loader.text(path)), path):
            message = tr(
                "A comment or a trailing comma makes {tool} ignore every server in this file.",
                tool=loader.toolbox.tools[tool].name,
            )
            yield Finding(tool, "comment", message, tr("Take it out."), f"{path}:{line}")
    check: Callable[[str, str], Problem | None] | None = own_way(places.subagent_format, "fatal_in_subagent", None)
    if check:
        for path in loader.subagent_files(base, places):
            if problem := check(clean(loader.text(path)), path):
                yield Finding(tool, "agent-tools", problem.message, problem.fix, f"{path}:{problem.line}")


def _not_plain_json(text: str, path: str) -> int:
    """The first line that only a lenient parser takes, or 0."""
    with contextlib.suppress(Problem):  # `unreadable` reports that
        json_settings.load(text, path)
        try:
            json.loads(text if text.strip() else "{}")
        except json.JSONDecodeError as error:
            return error.lineno
    return 0
