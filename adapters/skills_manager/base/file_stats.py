"""What a name or a `stat` tells without reading the file."""

import os
from functools import lru_cache

STAGED = ".skm-tmp"
"""Ends the name of a file that we are still writing."""
_IGNORED = frozenset(
    (".git", ".hg", ".svn", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".venv")
) | {".DS_Store", "Thumbs.db", "desktop.ini"}
_LEFTOVERS = ("~", ".swp", ".swo", ".swx", ".pyc", STAGED, "___jb_tmp___", "___jb_old___")


@lru_cache(4096)
def is_ignored(name: str) -> bool:
    """Version control, caches and editors' leftovers."""
    return name in _IGNORED or name.endswith(_LEFTOVERS) or name.startswith((".#", "._"))


def signature(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode))
