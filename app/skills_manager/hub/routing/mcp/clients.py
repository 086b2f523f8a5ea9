"""Which tool a client is, and which of the served skills that tool has without the server."""

from __future__ import annotations

import os

from skills_manager.adapters import tools, typed_names
from skills_manager.adapters.pack import SKILL
from skills_manager.hub.routing.mcp.catalogue import Catalogue
from skills_manager.library.serving.served_skill import Skill
from skills_manager.loading.loads import Loader


def tool_of(client_name: str) -> str:
    """The id of the tool that has this name in its `clientInfo`, or '' for one that we don't know."""
    return next((key for key, tool in tools.built_in().items() if client_name.lower() in tool.mcp_client.names), "")


def splits_arguments(tool: str) -> bool:
    return bool(tool) and tools.built_in()[tool].mcp_client.splits_arguments


def already_in(tool: str, catalogue: Catalogue, loader: Loader) -> set[str]:
    """The ids of the served skills that the tool lists or always loads.

    The disk decides, so a pack that has not been synced yet is still offered.
    """
    if tool not in loader.toolbox.tools:
        return set()
    # What the user has switched off in the tool is not offered behind its back.
    things = [
        loaded for loaded in (*loader.skills(tool), *loader.commands(tool), *loader.rules(tool)) if loaded.certain
    ]
    names = {loaded.name for loaded in things}
    paths = {loader.real(os.path.dirname(loaded.path) if loaded.kind == SKILL else loaded.path) for loaded in things}

    def has(key: str, skill: Skill) -> bool:
        if key in catalogue.from_folders:
            return loader.real(skill.path) in paths
        its_names = key, typed_names.of(skill.info), typed_names.flat(skill.info)
        return tool in catalogue.holders.get(key, ()) or not names.isdisjoint(its_names)

    return {key for key, skill in catalogue.skills.items() if has(key, skill)}
