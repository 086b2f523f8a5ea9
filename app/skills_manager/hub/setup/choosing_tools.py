"""Which tools a setup is for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skills_manager.adapters.tools import Places
from skills_manager.base.paths import project_file, read_text, relative
from skills_manager.hub.workspace import Workspace
from skills_manager.library.own_files.originals import Original, Role, Search
from skills_manager.selection.scope import Scope
from skills_manager.settings.files import ProjectFile
from skills_manager.settings.toolbox import Toolbox


class Tools(NamedTuple):
    on: tuple[str, ...]
    personal: tuple[str, ...] = ()
    """In a project that names its tools already: the others on this machine."""


def for_scope(workspace: Workspace, scope: Scope, named: Sequence[str] | None, targets: Sequence[str] = ()) -> Tools:
    """`targets` are the tools of the program that a project moves over from."""
    asked = None if named is None else tuple(dict.fromkeys(map(workspace.tool_id, named)))
    here = _on_this_machine(workspace.toolbox) if asked is None else asked
    if not isinstance(scope.file, ProjectFile):
        return Tools(here)
    if scope.file.tools and read_text(project_file(scope.id)):
        if asked is not None:
            return Tools(tuple(dict.fromkeys([*scope.file.tools, *asked])), scope.personal_tools)
        on = tuple(dict.fromkeys([*scope.file.tools, *targets]))
        return Tools(on, tuple(tool for tool in dict.fromkeys([*scope.personal_tools, *here]) if tool not in on))
    held = {*_held_by_project(scope), *targets} if asked is None else set()
    return Tools(tuple(tool for tool in scope.toolbox.tools if tool in here or tool in held))


def _on_this_machine(toolbox: Toolbox) -> tuple[str, ...]:
    """Those that are on, and those found that the user has not switched off."""
    decided = toolbox.config.targets or {}
    on = toolbox.user_tools()
    return tuple(tool for tool in toolbox.tools if tool in on or (tool not in decided and toolbox.detected(tool)))


def _held_by_project(scope: Scope) -> set[str]:
    found = Search(scope.toolbox, scope.root, scope.boundary, ()).found()
    places = {_place_of(original, scope.root) for original in found if not original.tool}
    return {original.tool for original in found if original.tool} | {
        tool for place in places if (tool := _whose(place, scope.toolbox))
    }


def _place_of(original: Original, root: str) -> str:
    if original.role is not Role.INSTRUCTIONS:
        return relative(original.place, root)
    return relative(original.path, original.place)


def _whose(place: str, toolbox: Toolbox) -> str | None:
    """The first tool in the table whose own place this is, or else the first that reads it."""
    tools = {tool: toolbox.native_places(tool, user=False) for tool in toolbox.tools}
    owners = (tool for tool, places in tools.items() if place in _own_places(places))
    return next(owners, None) or next((tool for tool, places in tools.items() if place in places.all_read()), None)


def _own_places(places: Places) -> list[str]:
    rules = [rule.path.partition("/{id}")[0] for rule in places.rules]
    return [*places.skills[:1], *places.commands, *rules, *places.reads[:1], places.local]
