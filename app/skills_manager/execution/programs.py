"""Finds the program that a command line starts."""

from __future__ import annotations

import os
import shutil


def find(program: str, cwd: str, search_path: str | None = None) -> str | None:
    """Its path, or None. On Windows, `npx` finds `npx.cmd`, by PATHEXT."""
    if not os.path.dirname(program):
        return shutil.which(program, path=search_path)
    path = os.path.join(cwd, os.path.expanduser(program))
    return shutil.which(os.path.basename(path), path=os.path.dirname(path)) or (path if os.path.isfile(path) else None)
