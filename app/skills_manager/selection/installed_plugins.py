"""The plugins that Claude Code has installed itself. It needs no pack that was added from one of those."""

from __future__ import annotations

import os
from typing import Any

from skills_manager.base.problem import Problem
from skills_manager.library import settings_files
from skills_manager.settings.toolbox import Toolbox

CLAUDE = "claude-code"


def names(toolbox: Toolbox, project: str) -> set[str]:
    """Of those that are installed and enabled for the user, or in this project. '' is the user level."""
    if CLAUDE not in toolbox.tools:
        return set()
    home = toolbox.expand(toolbox.tools[CLAUDE], "~/.claude")
    in_project = [f"{project}/.claude/{name}" for name in ("settings.json", "settings.local.json") if project]
    switches = {
        key: on for path in (f"{home}/settings.json", *in_project) for key, on in _under(path, "enabledPlugins").items()
    }
    folder = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{home}/plugins"
    return {key.partition("@")[0] for key in _under(f"{folder}/installed_plugins.json", "plugins") if switches.get(key)}


def _under(path: str, key: str) -> dict[str, Any]:
    try:
        found = settings_files.values_in(path).get(key)
    except Problem:  # `doctor` reports it
        return {}
    return found if isinstance(found, dict) else {}
