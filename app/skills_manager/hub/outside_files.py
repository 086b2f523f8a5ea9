"""Whether a file that the user names is a project's, and so must stay inside that, or is the user's own."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from skills_manager.base.checkouts import upwards
from skills_manager.base.git import Answer, Repo
from skills_manager.base.paths import USER, project_file, real, relative
from skills_manager.hub.workspace import Workspace
from skills_manager.library.files import archives, audience
from skills_manager.library.found import Found
from skills_manager.library.own_files.originals import Search, is_an_override


class OutsideFiles:
    def __init__(self, workspace: Workspace, project: str | None = None) -> None:
        """`project` counts as one even if it is neither registered nor a git repository."""
        self.workspace, self.project = workspace, project

    def search(self, scope_id: str, tools_on: Collection[str] = ()) -> Search:
        """The tools' places at user level, or in any folder that may be a project."""
        root = self.workspace.paths.home if scope_id == USER else scope_id
        return Search(self.workspace.toolbox, root, self.workspace.boundary(scope_id), tools_on)

    def possible_scopes(self, path: str, *likely: str) -> list[str]:
        """Those whose places may hold `path`. With no repository to tell, a project ends at a tool's hidden folder."""
        above_hidden = [path[:at] for at in range(len(path) - 1, 0, -1) if path.startswith("/.", at)]
        projects = dict.fromkeys([*likely, *above_hidden])
        return [USER, *(folder for folder in projects if folder != self.workspace.paths.home)]

    @cached_property
    def _user_places(self) -> set[str]:
        toolbox = self.workspace.toolbox
        at_home = [toolbox.native_places(tool, user=True) for tool in toolbox.tools]
        places = (place for one in at_home for place in (*one.all_read(), *one.of_other_kinds()))
        return set(map(os.path.normcase, places))

    def is_at_user_level(self, path: str) -> bool:
        return any(os.path.normcase(above) in self._user_places for above in upwards(path))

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
        if self.is_at_user_level(found.where):
            return found.is_a_rule
        name = os.path.basename(found.where).lower()
        return name in map(str.lower, self.workspace.toolbox.local_files) or (found.is_a_rule and is_an_override(name))

    def is_committed(self, found: Found) -> bool:
        """Whether a project's repository has all that a server, hook or subagent was made from."""
        file = found.where if os.path.isfile(found.where) else os.path.dirname(found.where)  # see `entry_path`
        if self.is_at_user_level(file) or found.pack.files:
            return False
        repo = Repo(os.path.dirname(file))
        return repo.tracks(file) is Answer.YES and repo.has_content_of([file]) is Answer.YES

    def kept_out_of_git(self, candidates: Iterable[Found]) -> set[str]:
        """Where each lies that a project's repository keeps out of git, or that git gives no answer for."""
        by_checkout = defaultdict(list)
        for path in (found.where for found in candidates if not self.is_at_user_level(found.where)):
            if os.path.isfile(path) and not path.lower().endswith(archives.SUFFIXES):
                by_checkout[Repo(os.path.dirname(path)).top].append(path)
        return {
            path
            for top, paths in by_checkout.items()
            if top not in ("", self.workspace.paths.home)  # a repository of dotfiles ignores nearly everything
            for path, answer in audience.kept_out_of_git(top, paths).items()
            if answer is not Answer.NO
        }
