"""What the user has to hear once: that a run was cut short, or that a file of the state was damaged.

The hook or the MCP server may be the first to find out, and neither can tell anyone. So a notice waits in a file
until a command or the app shows it.
"""

import contextlib
import json
import os

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem


def _file(state_folder: str) -> str:
    return f"{state_folder}/notices.jsonl"


def add(state_folder: str, text: str, path: str = "", /, **values: str) -> None:
    """Stores a notice. `text` is kept in English, with its values apart, and is translated when it is shown."""
    # A full disk is no reason to give up the repair that this tells of.
    with contextlib.suppress(OSError), open(_file(state_folder), "a", encoding="ascii") as file:
        file.write("\n" + json.dumps([text, path, values]))


def waiting(state_folder: str) -> list[Problem]:
    """Returns the stored notices, and leaves them stored."""
    found = []
    with contextlib.suppress(OSError), open(_file(state_folder), "rb") as file:
        for line in dict.fromkeys(map(bytes.strip, file)):
            with contextlib.suppress(ValueError, TypeError, LookupError):  # an empty line, or a torn one
                text, path, values = json.loads(line)
                found.append(Problem(tr(text, **values), path=path))
    return found


def take(state_folder: str) -> list[Problem]:
    """Returns the stored notices and deletes them, so that each is shown once."""
    if found := waiting(state_folder):
        with contextlib.suppress(OSError):
            os.unlink(_file(state_folder))
    return found
