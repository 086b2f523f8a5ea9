"""Who can read one of the user's files. A value goes only to files with no wider audience than the one it came from."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from typing import Any

from skills_manager.adapters.documents.opening import load_settings
from skills_manager.adapters.secret_patterns import Caution
from skills_manager.adapters.tools import McpPlace
from skills_manager.base.git import Answer, Repo
from skills_manager.base.paths import real
from skills_manager.base.problem import Problem


def kept_out_of_git(project: str, places: Iterable[str], local_files: Collection[str] = ()) -> dict[str, Answer]:
    """For each file or pack's folder, whether no clone gets it. `local_files` are names that are meant to stay out."""
    # A pattern such as `mine/*` matches the files of a folder, and not the folder.
    main_files = {place: _main_file(place) for place in places}
    answers = Repo(project).keeps_from_clones({*main_files, *main_files.values()})
    return {
        place: Answer.either(Answer.of(os.path.basename(place) in local_files), answers[place], answers[main])
        for place, main in main_files.items()
    }


def _main_file(place: str) -> str:
    """The file that makes a folder a pack, or `place` if that is a file."""
    names = ("skill.yaml", "SKILL.md", "skill.md", "Skill.md")
    return next(filter(os.path.isfile, (f"{place}/{name}" for name in names)), place)


def caution_for(path: str, project: str) -> Caution:
    """For a source in place. A project's file is private unless git is sure to offer it to the team."""
    is_the_teams = bool(project) and kept_out_of_git(project, [path])[path] is Answer.NO
    return Caution.LIKELY if is_the_teams else Caution.PRIVATE


def committed_servers(path: str, place: McpPlace) -> dict[str, Any]:
    """The entries of a project's file as git has them, committed or staged. None where it can't tell."""
    folder, name = os.path.split(real(path))
    repo = Repo(folder)
    if os.path.isabs(place.path) or not os.path.isdir(folder) or repo.tracks(name) is not Answer.YES:
        return {}
    try:
        entries = load_settings(repo.ask("cat-file", "blob", f":./{name}") or "", path).get(place.key)
    except Problem:
        return {}
    return entries if isinstance(entries, dict) else {}
