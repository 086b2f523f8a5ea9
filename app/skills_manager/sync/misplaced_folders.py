"""Sets aside a folder that lies where the state needs a file. It would block every command, even the stop."""

import contextlib
import os

from skills_manager.base import database, notices
from skills_manager.base.language import later

_FILE_NAMES = ("lock", "format")
_FILE_ENDINGS = (".db", ".db-journal", ".json", ".jsonl")


def set_aside(state_folder: str) -> None:
    """It runs before the lock is taken, since that is one of the files."""
    with os.scandir(state_folder) as listing:
        folders = [entry.name for entry in listing if entry.is_dir(follow_symlinks=False)]
    for name in folders:
        if name in _FILE_NAMES or name.endswith(_FILE_ENDINGS):
            path = f"{state_folder}/{name}"
            # With the slash only a folder moves, and never the file that another process has just made there.
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.rename(f"{path}/", database.damaged_name(path))
                notices.add(state_folder, later("A folder lay in this file's place, and is set aside."), path)
