"""The names that a shell can complete. It takes no lock, so that a running sync delays no key, and writes nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import Literal

from skills_manager.base.paths import Paths, project_skills
from skills_manager.hub.workspace import project_around, project_id
from skills_manager.library.catalog import Catalog
from skills_manager.library.homes import Library, Pinned, Project
from skills_manager.settings.files import Config, Sets
from skills_manager.settings.toolbox import Toolbox

Kind = Literal["packs", "library", "sets", "tools", "hook tools", "mcp tools"]
"""`packs` are those of the library and the project."""


def names(kinds: Iterable[Kind], project: str | None) -> list[str]:
    """With no `project`, the one around the working directory."""
    found: set[str] = set()
    for kind in kinds:
        with contextlib.suppress(Exception):  # a message would land in the middle of what the user is typing
            found.update(_names(kind, project))
    return sorted(name for name in found if name.isprintable())


def _names(kind: Kind, project: str | None) -> Iterable[str]:
    paths = Paths.current()
    if kind == "sets":
        return Sets(paths.sets).members
    if kind == "tools":
        return Toolbox(paths, Config(paths.config)).tools
    if kind in ("hook tools", "mcp tools"):
        tools = Toolbox(paths, Config(paths.config)).tools.items()
        return [name for name, tool in tools if (tool.user.hooks if kind == "hook tools" else tool.user.mcp)]
    catalogs = [Catalog(paths.skills, Library(), paths.cache)]
    if kind == "packs" and (project := project_id(project) if project else project_around(".")):
        catalogs.append(Catalog(project_skills(project), Project(project), paths.cache))
        catalogs.append(Catalog(paths.pinned(project), Pinned(project), paths.cache))
    return [key for catalog in catalogs for key in (*catalog.packs, *catalog.broken)]
