"""Lists and reads a skill's files within limits, since anyone may have written the skill."""

from __future__ import annotations

import os
import stat
from typing import NamedTuple

from skills_manager.base import disk, file_stats
from skills_manager.base.paths import real, within
from skills_manager.library.files.scan import MAX_DEPTH, MAX_FILES


class Folder(NamedTuple):
    path: str
    signatures: dict[str, int]
    """Each file's `disk.settled_signature`, by its name from the folder."""
    unread: list[str]
    """The paths that were skipped: unreadable, over a limit, or a link out of the skill."""


def listed(path: str) -> Folder:
    folder = Folder(path, {}, [])
    _walk(folder, "", MAX_DEPTH)
    return folder


def _walk(folder: Folder, prefix: str, depth: int) -> None:
    try:
        with os.scandir(f"{folder.path}/{prefix}") as listing:
            entries = [entry for entry in listing if not file_stats.is_ignored(entry.name)]
    except OSError:
        folder.unread.append(f"{folder.path}/{prefix}")
        return
    subfolders = []
    for entry in entries:
        name = prefix + entry.name
        is_main = name.lower() == "skill.md"
        if entry.is_dir(follow_symlinks=False) and depth:
            subfolders.append(name)
        elif (is_main or len(folder.signatures) < MAX_FILES) and (status := _readable_file(folder, entry, is_main)):
            folder.signatures[name] = disk.settled_signature(status)
        else:
            folder.unread.append(f"{folder.path}/{name}")
    for name in subfolders:
        if len(folder.signatures) < MAX_FILES:
            _walk(folder, f"{name}/", depth - 1)
        else:
            folder.unread.append(f"{folder.path}/{name}")


def _readable_file(folder: Folder, entry: os.DirEntry[str], is_main: bool) -> os.stat_result | None:
    """The `stat` of a file that we may read, else None.

    A linked `SKILL.md` is followed, as tools do. Any other link out of the skill is not, because it could put a private
    file into a report.
    """
    if entry.is_symlink() and not is_main and not within(real(entry.path), real(folder.path)):
        return None
    try:
        status = entry.stat()
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None
