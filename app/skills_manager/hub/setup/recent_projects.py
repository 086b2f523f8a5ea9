"""The projects that the user has worked in, from the lists that the tools keep themselves."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from typing import Any

from skills_manager.adapters.loose_values import mapping
from skills_manager.base import checkouts
from skills_manager.base.paths import Paths, real, within
from skills_manager.hub.setup.not_carried import settings
from skills_manager.settings.files import Config
from skills_manager.settings.toolbox import Toolbox

MOST = 20


def find() -> list[str]:
    """Folders that still exist, each as the top of its repository, with the latest that each tool added first."""
    paths = Paths.current()
    found: dict[str, None] = {}
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*map(reversed, _lists(paths)), fillvalue=""))
    for listed in in_turn:
        if len(found) < MOST and (project := _project(listed, paths)):
            found[project] = None
    return list(found)


def _lists(paths: Paths) -> Iterator[list[str]]:
    toolbox = Toolbox(paths, Config(paths.config, ""))  # no setting bears on these lists
    for tool in toolbox.tools.values():
        for place in tool.project_lists:
            file, _, key = place.partition("#")
            for values in map(settings, toolbox.user_paths(tool, (file,))):
                yield _wanted_folders(values.get(key) if key else values)


def _wanted_folders(entries: Any) -> list[str]:
    """Leaves out those that the user told Codex or Gemini CLI not to trust."""
    return [
        folder
        for folder, entry in mapping(entries).items()
        if (entry.get("trust_level") if isinstance(entry, dict) else entry) not in ("untrusted", "DO_NOT_TRUST")
    ]


def _project(listed: str, paths: Paths) -> str:
    if not os.path.isabs(listed) or not os.path.isdir(listed):
        return ""
    folder = real(listed)
    checkout = checkouts.checkout_of(folder)
    if checkout and checkout.is_added_worktree:
        return ""
    if checkout and not within(paths.home, checkout.top):  # a home may be a repository of dotfiles
        folder = checkout.top
    return "" if within(paths.home, folder) or within(folder, paths.root) else folder
