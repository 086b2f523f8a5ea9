"""Which tool a client is, and which of the served skills that tool has without the server."""

from __future__ import annotations

import os

from skills_manager.adapters import tools, typed_names
from skills_manager.base.paths import join, real, within
from skills_manager.health.installed import Installed
from skills_manager.hub.routing.mcp.catalogue import Catalogue
from skills_manager.library.served_skill import Skill


def tool_of(client_name: str) -> str:
    """The id of the tool that has this name in its `clientInfo`, or '' for one that we don't know."""
    return next((key for key, tool in tools.built_in().items() if client_name.lower() in tool.mcp_client.names), "")


def splits_arguments(tool: str) -> bool:
    return bool(tool) and tools.built_in()[tool].mcp_client.splits_arguments


def already_in(tool: str, catalogue: Catalogue, installed: Installed) -> set[str]:
    """The ids of the served skills that the tool lists or always loads.

    The disk decides, so a pack that has not been synced yet is still offered.
    """
    if tool not in installed.toolbox.tools:
        return set()
    loads = [load for load in (*installed.skills(tool), *installed.rules(tool)) if load.certain]
    names = {load.name for load in loads}
    folders = {real(os.path.dirname(load.path)) for load in loads if load.form == "skill"}
    levels = installed.levels(tool)
    commands = [real(join(base, folder)) for _, base, places in levels for folder in places.listed_commands]

    def has(key: str, skill: Skill) -> bool:
        if key in catalogue.from_folders:
            path = real(skill.path)
            return path in folders or any(within(path, folder) for folder in commands)
        if tool in catalogue.holders.get(key, ()):
            return True
        typed = typed_names.of(skill.info)
        files = (f"{folder}/{typed.replace(typed_names.NAMESPACE, '/')}.md" for folder in commands)
        return not names.isdisjoint((key, typed, typed_names.flat(skill.info))) or any(map(os.path.isfile, files))

    return {key for key, skill in catalogue.skills.items() if has(key, skill)}
