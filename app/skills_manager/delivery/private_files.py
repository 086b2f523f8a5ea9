"""Which of the tools' files may hold a value that came from a private file."""

from __future__ import annotations

import os
from functools import cached_property

from skills_manager.base.dotfiles import Dotfiles
from skills_manager.base.git import Answer
from skills_manager.base.paths import join, real, relative, within
from skills_manager.delivery import recipients
from skills_manager.selection.scope import Scope


class PrivateFiles:
    """Those at home that no repository tracks or would track, and that no link leads out of the tools' folders."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._home = scope, scope.toolbox.home
        self._dotfiles = Dotfiles(self._home)
        self._known: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = self._scope.is_user and self._is_private(path)
        return self._known[path]

    def _is_private(self, path: str) -> bool:
        target = real(path)
        stays = target == self._without_links(path) or any(within(target, folder) for folder in self._tool_folders)
        return stays and not recipients.git_may_track(target) and self._dotfiles.tracks(target) is Answer.NO

    def _without_links(self, path: str) -> str:
        """The home itself may lie behind a link."""
        return join(real(self._home), relative(path, self._home)) if within(path, self._home) else path

    @cached_property
    def _tool_folders(self) -> set[str]:
        toolbox = self._scope.toolbox
        places = filter(None, (toolbox.native_places(tool, user=True).mcp for tool in toolbox.tools))
        return {os.path.dirname(self._without_links(place.path)) for place in places} - {real(self._home)}
