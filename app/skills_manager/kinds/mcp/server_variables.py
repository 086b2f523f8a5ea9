"""The values that an MCP server's references have on this machine."""

from __future__ import annotations

import os
import re

from skills_manager.adapters.kinds import variables
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.skill_variables import PROJECT_DIR
from skills_manager.selection.scope import Scope


def set_by_tools(scope: Scope) -> dict[str, str]:
    """The variables that a tool fills in itself."""
    return {
        "workspaceFolder": scope.root,
        "workspaceFolderBasename": os.path.basename(scope.root),
        "userHome": (scope.user or scope).root,
        "pathSeparator": os.sep,
        PROJECT_DIR: scope.root,
    }


def from_environment(launch: Settings) -> dict[str, str]:
    """An empty variable counts as not set."""
    return {name: os.environ[name] for name in variables.names_in(launch) if os.environ.get(name)}


def filled(launch: Settings, values: dict[str, str]) -> Settings:
    """A reference with no value gives its default. With neither, it stays."""

    def value(found: re.Match[str]) -> str:
        given = values.get(found["name"], "")
        if variables.has_default(given):
            name, default = given[2:-1].split(":-", 1)
            return os.environ.get(name) or default
        return given or (found["default"][2:] if found["default"] else found[0])

    return dict(variables.in_every_text(launch, lambda text: variables.REFERENCE.sub(value, text)))
