"""Whether a file that the user names is a project's, and so must stay inside that, or is the user's own."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath

from skills_manager.base.git import Answer, Repo
from skills_manager.base.paths import project_file, real, relative
from skills_manager.hub.workspace import Workspace
from skills_manager.library.found import Found

# Their tools' docs tell people to keep these out of git.
_PERSONAL_NAMES = ("claude.local.md", "agents.override.md")


class OutsideFiles:
    def __init__(self, workspace: Workspace, project: str | None = None) -> None:
        """`project` counts as one even if it is neither registered nor a git repository."""
        self.workspace, self.project = workspace, project

    @cached_property
    def _user_places(self) -> set[str]:
        toolbox = self.workspace.toolbox
        at_home = [toolbox.native_places(tool, user=True) for tool in toolbox.tools]
        places = (place for one in at_home for place in (*one.all_read(), *one.of_other_kinds()))
        return set(map(os.path.normcase, places))

    def is_at_user_level(self, path: str) -> bool:
        return any(os.path.normcase(one) in self._user_places for one in (PurePath(path), *PurePath(path).parents))

    def check(self, path: str) -> None:
        """Raises if a link leads `path` out of any project that it is named in. User-level tool folders pass."""
        if self.is_at_user_level(path):
            return
        folder = path
        while folder != (folder := os.path.dirname(folder)):
            if self._is_project(top := real(folder)):
                self.workspace.boundary(top).check(f"{top}/{relative(path, folder)}")

    def _is_project(self, folder: str) -> bool:
        is_marked = any(map(os.path.lexists, (f"{folder}/.git", project_file(folder))))
        is_known = folder == self.project or folder in self.workspace.projects
        return folder != self.workspace.paths.home and (is_marked or is_known)

    def is_personal(self, found: Found) -> bool:
        """Whether it is the user's own instructions, which no project should commit."""
        if self.is_at_user_level(found.source):
            return found.kind in ("rule", "shared")
        return os.path.basename(found.source).lower() in _PERSONAL_NAMES

    def is_committed(self, found: Found) -> bool:
        """Whether a project's repository has all that a server, hook or subagent was made from."""
        file = found.source if os.path.isfile(found.source) else os.path.dirname(found.source)  # see `entry_path`
        if self.is_at_user_level(file) or (found.pack and found.pack.files):
            return False
        repo = Repo(os.path.dirname(file))
        return repo.tracks(file) is Answer.YES and repo.has_content_of([file]) is Answer.YES

    def ignored_by_git(self, candidates: Iterable[Found]) -> set[str]:
        """The sources that a project's repository keeps out of git, or that git gives no answer for."""
        ignored, by_checkout = set[str](), defaultdict(list)
        for one in (one for one in candidates if one.original and not self.is_at_user_level(one.source)):
            if top := Repo(os.path.dirname(one.source)).top:
                by_checkout[top].append(one.source)
        for top, sources in by_checkout.items():
            if top != self.workspace.paths.home:  # a repository of dotfiles ignores nearly everything
                ignored.update(path for path, answer in Repo(top).ignores(sources).items() if answer is not Answer.NO)
        return ignored
