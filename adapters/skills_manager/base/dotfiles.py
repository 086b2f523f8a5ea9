"""Finds the repositories that track files of the home from elsewhere, as a bare one, yadm and vcsh do."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from skills_manager.base.git import Answer, Repo
from skills_manager.base.paths import join, real, within

_DEEPER = (".local/share", ".local/share/yadm", ".config/yadm", ".config/vcsh/repo.d")
_NOT_LISTED = ("Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures", "AppData", ".Trash")
"""macOS asks the user before a program may list these."""


class Dotfiles:
    def __init__(self, home: str) -> None:
        self._home = real(home)

    def tracks(self, path: str) -> Answer:
        answers = []
        for git_folder, top in self._repositories.items():
            if within(path, top):
                located = (f"--git-dir={git_folder}", f"--work-tree={top}")
                listed = Repo(top).ask(*located, "ls-files", "--", f":(literal){path}")
                answers.append(Answer.UNKNOWN if listed is None else Answer.of(bool(listed)))
        return Answer.either(*answers)

    @cached_property
    def _repositories(self) -> dict[str, str]:
        """Each one's work tree, by its git folder. Only one that is used with a work tree has an index."""
        first = [folder for folder in _folders_in(self._home) if os.path.basename(folder) not in _NOT_LISTED]
        parents = [*first, *(f"{self._home}/{name}" for name in _DEEPER)]
        folders = [*first, *(folder for parent in parents for folder in _folders_in(parent))]
        with_index = (folder for folder in folders if os.path.isfile(f"{folder}/index"))
        return {folder: top for folder in with_index if (top := self._work_tree(folder))}

    def _work_tree(self, git_folder: str) -> str:
        """'' for an ordinary repository, and for a folder that is none."""
        try:
            with open(f"{git_folder}/config", encoding="utf-8", errors="replace") as file:
                config = file.read()
        except OSError:
            return ""
        if named := re.search(r'^\s*worktree\s*=\s*"?(.+?)"?\s*$', config, re.M | re.I):
            return real(join(git_folder, named[1]))
        is_bare = re.search(r"^\s*bare\s*=\s*true", config, re.M | re.I)
        return self._home if is_bare or os.path.basename(git_folder) != ".git" else ""


def _folders_in(folder: str) -> Iterator[str]:
    try:
        with os.scandir(folder) as entries:
            yield from (f"{folder}/{entry.name}" for entry in entries if entry.is_dir())
    except OSError:
        return
