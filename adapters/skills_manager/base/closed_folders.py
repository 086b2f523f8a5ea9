"""Files that are private through a folder that only its owner may enter, whatever their own modes say.

A copy lies in folders of the usual mode, so it has to be a private file.
"""

from __future__ import annotations

import os
from collections.abc import Collection

from skills_manager.base.disk import HAS_MODES


def private_among(top: str, names: Collection[str]) -> set[str]:
    """Those of the files, named from `top`, that lie in a closed folder below it.

    Where `top` and all the folders are closed, as under `umask 077`, no file has been singled out.
    """
    folders = {folder for name in names if "/" in name for folder in _folders_of(name)}
    closed = {folder for folder in folders if _is_closed(f"{top}/{folder}")}
    if not closed or (closed == folders and _is_closed(top)):
        return set()
    return {name for name in names if not closed.isdisjoint(_folders_of(name))}


def shield(path: str, name: str) -> bool:
    """Whether one of the folders in `name`, which is how `path` ends, is closed."""
    return any(_is_closed(path.removesuffix(name) + folder) for folder in _folders_of(name))


def _folders_of(name: str) -> list[str]:
    """`a/b/c.md` gives `a` and `a/b`."""
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _is_closed(folder: str) -> bool:
    try:
        return HAS_MODES and not os.stat(folder).st_mode & 0o011
    except OSError:
        return False
