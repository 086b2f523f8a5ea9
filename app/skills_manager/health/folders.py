"""The files of a skill that anyone may have installed, listed and read within limits."""

from __future__ import annotations

import os
import stat
from typing import NamedTuple

from skills_manager.base import disk, file_stats
from skills_manager.base.paths import real, within
from skills_manager.library.scan import MAX_DEPTH, MAX_FILES


class Folder(NamedTuple):
    path: str
    signatures: dict[str, int]
    unread: list[str]
    """The paths of what was passed over."""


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
    inner = []
    for entry in entries:
        name = prefix + entry.name
        is_main = name.lower() == "skill.md"
        if entry.is_dir(follow_symlinks=False) and depth:
            inner.append(name)
        elif (is_main or len(folder.signatures) < MAX_FILES) and (status := _regular(folder, entry, is_main)):
            folder.signatures[name] = disk.settled_signature(status)
        else:
            folder.unread.append(f"{folder.path}/{name}")
    for name in inner:
        if len(folder.signatures) < MAX_FILES:
            _walk(folder, f"{name}/", depth - 1)
        else:
            folder.unread.append(f"{folder.path}/{name}")


def _regular(folder: Folder, entry: os.DirEntry[str], is_main: bool) -> os.stat_result | None:
    """Tools follow a linked `SKILL.md`. Any other link out of the skill could put a private file into a report."""
    if entry.is_symlink() and not is_main and not within(real(entry.path), real(folder.path)):
        return None
    try:
        status = entry.stat()
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def start_of(path: str, most: int) -> tuple[bytes, int]:
    """A file's first bytes, and its whole size."""
    with open(os.open(path, disk.READ), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        return file.read(min(size, most)), size
