"""Finds Claude Code's plugins and their skills.

We go by its `installed_plugins.json`, because its cache folder also holds old versions that it no longer loads.
"""

from __future__ import annotations

import os
from typing import Any

from skills_manager.base.paths import join, posix, real, within
from skills_manager.health.installed import Installed
from skills_manager.health.tool_settings import CLAUDE, home_of, json_object, mapping, sequence, variable

_PRECEDENCE = {"local": 2, "project": 1}


def enabled(installed: Installed, settings: dict[str, Any]) -> dict[str, str]:
    """Each enabled plugin's folder, by the plugin's name. If two have one name, the second keeps its `@marketplace`."""
    root = variable(settings, "CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{home_of(installed, CLAUDE)}/plugins"
    root = posix(os.path.expanduser(root))
    record = mapping(json_object(installed.text(f"{root}/installed_plugins.json")).get("plugins"))
    switches, found = mapping(settings.get("enabledPlugins")), dict[str, str]()
    for key, installs in sorted(record.items()):
        here = [install for install in map(mapping, sequence(installs)) if _applies(install, root, installed.project)]
        if here and switches.get(key) is not False:
            install = max(here, key=lambda install: _PRECEDENCE.get(str(install.get("scope")), 0))
            name = key.partition("@")[0]
            found[key if name in found else name] = _folder(install, root)
    return found


def _folder(install: dict[str, Any], root: str) -> str:
    return join(root, posix(os.path.expanduser(install["installPath"]))).rstrip("/")


def _applies(install: dict[str, Any], root: str, project: str | None) -> bool:
    """Whether an install is on disk, and is either for the user or for this project."""
    path, owner = install.get("installPath"), install.get("projectPath")
    if not (path and isinstance(path, str) and os.path.isdir(_folder(install, root))):
        return False
    if str(install.get("scope")) not in _PRECEDENCE:
        return True
    return isinstance(owner, str) and os.path.isdir(owner) and real(owner) == project


def skill_files(installed: Installed, folder: str) -> list[str]:
    """A plugin's SKILL.md files: under `skills/`, and in other folders of the plugin that its manifest names."""
    named = json_object(installed.text(f"{folder}/.claude-plugin/plugin.json")).get("skills")
    found = []
    for place in ("skills", *sequence(named)):
        root = posix(os.path.normpath(f"{folder}/{place}"))
        if within(root, folder) and os.path.isdir(root):
            own = f"{root}/SKILL.md"
            found += [own] if os.path.isfile(own) else installed.skill_files(root, False)
    return list(dict.fromkeys(found))
