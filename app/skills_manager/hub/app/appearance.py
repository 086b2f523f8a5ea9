"""The app's theme and language. They are read before its window shows, so this takes no lock and imports little."""

from __future__ import annotations

import os

from skills_manager.base import cache
from skills_manager.base.file_stats import signature
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.hub.views import Appearance

VARIABLES = {"theme": "SKILLS_MANAGER_THEME", "language": "SKILLS_MANAGER_LANGUAGE"}


def current(fallback: Appearance | None = None) -> Appearance:
    """The variables win over `config.yaml`, and `fallback` stands in while that is broken."""
    try:
        saved = _saved(Paths.current())
    except (Problem, OSError):
        saved = fallback or Appearance()
    return saved._replace(**{key: value for key, name in VARIABLES.items() if (value := os.environ.get(name))})


def _saved(paths: Paths) -> Appearance:
    """Cached, so that the window needs no YAML parser."""
    if not os.path.lexists(paths.config):
        return Appearance()
    seen, path = signature(os.stat(paths.config)), f"{paths.cache}/appearance"
    if (cached := cache.load(path, tuple[int, Appearance])) and cached[0] == seen:
        return cached[1]
    from skills_manager.settings.files import Config

    config = Config(paths.config)
    saved = Appearance(config.theme, config.language)
    cache.save(path, (seen, saved))
    return saved
