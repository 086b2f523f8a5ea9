"""The app's theme and language. They are read before its window shows, so this never waits for the lock."""

from __future__ import annotations

import os

from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.hub.views import Appearance
from skills_manager.settings.files import Config

VARIABLES = {"theme": "SKILLS_MANAGER_THEME", "language": "SKILLS_MANAGER_LANGUAGE"}


def current(fallback: Appearance | None = None) -> Appearance:
    """The variables win over `config.yaml`, and `fallback` stands in while that is broken."""
    try:
        config = Config(Paths.current().config)
        saved = Appearance(config.theme, config.language)
    except (Problem, OSError):
        saved = fallback or Appearance()
    return saved._replace(**{key: value for key, name in VARIABLES.items() if (value := os.environ.get(name))})
