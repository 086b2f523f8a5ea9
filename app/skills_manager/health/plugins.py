"""Finds Claude Code's plugins and their parts.

We go by its `installed_plugins.json`, because its cache folder also holds old versions that it no longer loads.
"""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from skills_manager.base.paths import join, posix, real, within
from skills_manager.health import commands
from skills_manager.health.installed import Installed
from skills_manager.health.tool_settings import CLAUDE, home_of, json_object, mapping, sequence, variable

_MANIFEST = ".claude-plugin/plugin.json"
_PRECEDENCE = {"local": 2, "project": 1}


class Plugin(NamedTuple):
    folder: str
    entry: dict[str, Any]
    """What its marketplace's entry declares."""


def enabled(installed: Installed, settings: dict[str, Any]) -> dict[str, Plugin]:
    """By name, in the order of `enabledPlugins`. If two have one name, the second keeps its `@marketplace`."""
    root = variable(settings, "CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{home_of(installed, CLAUDE)}/plugins"
    root = posix(os.path.expanduser(root))
    record = mapping(json_object(installed.text(f"{root}/installed_plugins.json")).get("plugins"))
    switches, found = mapping(settings.get("enabledPlugins")), dict[str, Plugin]()
    for key, is_on in switches.items():
        here = [one for one in map(mapping, sequence(record.get(key))) if _applies(one, root, installed.project)]
        if here and is_on:
            install = max(here, key=lambda install: _PRECEDENCE.get(str(install.get("scope")), 0))
            name = key.partition("@")[0]
            found[key if name in found else name] = Plugin(
                _folder(install, root), mapping(install.get("entryDeclarations"))
            )
    for folder in _among_skills(installed):
        name = str(_manifest(installed, folder).get("name") or os.path.basename(folder))
        if switches.get(f"{name}@skills-dir") is not False:
            found.setdefault(name, Plugin(folder, {}))
    return found


def _among_skills(installed: Installed) -> list[str]:
    """The plugins that lie in the user's skills folder, which need no installing."""
    root = f"{home_of(installed, CLAUDE)}/skills"
    try:
        folders = [f"{root}/{name}" for name in sorted(os.listdir(root))]
    except OSError:
        return []
    return [folder for folder in folders if os.path.isfile(f"{folder}/{_MANIFEST}")]


def _manifest(installed: Installed, folder: str) -> dict[str, Any]:
    return json_object(installed.text(f"{folder}/{_MANIFEST}"))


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


def _inside(plugin: Plugin, places: list[Any]) -> list[str]:
    paths = (posix(os.path.normpath(f"{plugin.folder}/{place}")) for place in places)
    return [path for path in dict.fromkeys(paths) if within(path, plugin.folder)]


def skill_files(installed: Installed, plugin: Plugin) -> list[str]:
    """A plugin's SKILL.md files: under `skills/` or else at its top, and in the other folders that it names.

    Plugins that share their marketplace's top folder each get only what their entry names.
    """
    declared = sequence(plugin.entry.get("skills"))
    named = [*sequence(_manifest(installed, plugin.folder).get("skills")), *declared]
    if declared and plugin.entry.get("relativeSource", "./") in (".", "./"):
        places = declared
    else:
        places = ["skills", *named] if named or os.path.isdir(f"{plugin.folder}/skills") else []
    if not places:
        return list(filter(os.path.isfile, [f"{plugin.folder}/SKILL.md"]))
    found = []
    for root in _inside(plugin, places):
        own = f"{root}/SKILL.md"
        found += [own] if os.path.isfile(own) else installed.skill_files(root, False)
    return list(dict.fromkeys(found))


def named_files(installed: Installed, plugin: Plugin, kind: str) -> list[tuple[str, str]]:
    """The names and files of its `commands` or `agents`. Places that it names replace the usual folder."""
    named = [*sequence(_manifest(installed, plugin.folder).get(kind)), *sequence(plugin.entry.get(kind))]
    places = _inside(plugin, named or [kind])
    files = [(os.path.basename(path).removesuffix(".md"), path) for path in places if os.path.isfile(path)]
    return files + list(commands.named_files(installed, filter(os.path.isdir, places)))
