"""What dropped files and folders are: skills to import, or projects. Only their top levels are looked at."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skills_manager.base.language import tr
from skills_manager.base.paths import project_file, real
from skills_manager.base.problem import UsageProblem

_PACK_FILES = ("SKILL.md", "skill.yaml")


class Dropped(NamedTuple):
    imports: list[str]
    projects: list[str]
    unclear: list[str]
    """Folders that could be either, such as a repository of skills."""


def sort_out(paths: Sequence[str]) -> Dropped:
    dropped = Dropped([], [], [])
    for path in map(real, paths):
        if not os.path.exists(path):
            raise UsageProblem(tr("There is no such file or folder."), path=path)
        if not os.path.isdir(path) or _holds_packs(path, ""):
            dropped.imports.append(path)
        elif os.path.exists(project_file(path)):
            dropped.projects.append(path)
        elif os.path.exists(f"{path}/.git") == (skills := _holds_packs(path, "*/", "skills/*/")):
            dropped.unclear.append(path)
        else:
            (dropped.imports if skills else dropped.projects).append(path)
    return dropped


def _holds_packs(folder: str, *places: str) -> bool:
    return any(any(Path(folder).glob(place + name)) for place in places for name in _PACK_FILES)
