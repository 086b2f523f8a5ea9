"""What a name or a `stat` tells without reading the file."""

import os
from functools import lru_cache

STAGED = ".skm-tmp"
"""The suffix of a file that we are still writing."""
_IGNORED = frozenset(
    (".git", ".hg", ".svn", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".venv")
) | {".DS_Store", "Thumbs.db", "desktop.ini"}
_LEFTOVERS = ("~", ".swp", ".swo", ".swx", ".pyc", STAGED, "___jb_tmp___", "___jb_old___")


@lru_cache(4096)
def is_ignored(name: str) -> bool:
    """Whether the name belongs to version control, a cache or an editor's leftovers, which we never read or copy."""
    return name in _IGNORED or name.endswith(_LEFTOVERS) or name.startswith((".#", "._"))


def signature(status: os.stat_result) -> int:
    """A number that changes when the file does, so that an unchanged file need not be read."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode))
