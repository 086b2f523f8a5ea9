"""Who can read a file of servers. A value goes only to files with no wider audience than the one it came from."""

from __future__ import annotations

import os
from typing import Any

from skills_manager.adapters.documents import json_settings, toml_settings
from skills_manager.adapters.secret_patterns import Caution
from skills_manager.adapters.tools import McpPlace
from skills_manager.base.git import Answer, Repo
from skills_manager.base.paths import real
from skills_manager.base.problem import Problem


def caution_for(path: str, project: str) -> Caution:
    """For a source in place. A project's file is private unless git is sure to offer it to the team."""
    is_the_teams = bool(project) and Repo(project).keeps_from_clones([path])[path] is Answer.NO
    return Caution.LIKELY if is_the_teams else Caution.PRIVATE


def committed_servers(path: str, place: McpPlace) -> dict[str, Any]:
    """The entries of a project's file as git has them, committed or staged. None where it can't tell."""
    folder, name = os.path.split(real(path))
    repo = Repo(folder)
    if os.path.isabs(place.path) or not os.path.isdir(folder) or repo.tracks(name) is not Answer.YES:
        return {}
    load = toml_settings.load if name.lower().endswith(".toml") else json_settings.load
    try:
        entries = load(repo.ask("cat-file", "blob", f":./{name}") or "", path).get(place.key)
    except Problem:
        return {}
    return entries if isinstance(entries, dict) else {}
