"""Finds Claude Code's commands, which it lists for the model among its skills."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from skills_manager.base.paths import join
from skills_manager.health.installed import Installed, Level
from skills_manager.health.tool_settings import CLAUDE


def own(installed: Installed) -> Iterator[tuple[str, str, Level]]:
    """Each one's name, file and level. The user's come first, since they win over a project's of the same name."""
    for level, base, places in reversed(installed.levels(CLAUDE)):
        for name, path in named_files(installed, (join(base, folder) for folder in places.commands)):
            yield name, path, level


def named_files(installed: Installed, folders: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The Markdown files under the folders, each with its name: `git/push.md` is `git:push`."""
    for folder in folders:
        for path in installed.matching(f"{folder}/{{id}}.md"):
            yield path[len(folder) + 1 : -len(".md")].replace("/", ":"), path
