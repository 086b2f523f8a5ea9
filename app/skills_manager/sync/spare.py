"""`state/spare.json`: a second copy of what the user chose, so that no single damaged file loses it.

Which files are ours can be worked out again from their headers. The list of projects, approvals, personal additions,
kept conflicts and the library's remote can't.
"""

from __future__ import annotations

import contextlib
import os

import msgspec
from msgspec import Struct, field

from skills_manager.base import atomic, database, disk, notices
from skills_manager.base.language import later
from skills_manager.settings.kept_secrets import Outline
from skills_manager.settings.versioned import Versioned
from skills_manager.sync.records import Skip

PROJECTS = "projects.json"


class Spare(Struct):
    format: int = 1
    files: dict[str, str] = field(default_factory=dict)
    """The text of the state's small files, by their paths from its folder."""
    facts: dict[str, str] = field(default_factory=dict)
    synced: list[str] = field(default_factory=list)
    skips: dict[str, dict[str, Skip]] = field(default_factory=dict)
    empties: list[str] = field(default_factory=list)
    backups_signature: int = 0
    """Of `backups.db` as we left it. While it holds, that large file needs no check."""
    secrets: Outline | None = None
    """None in a spare of state format 2."""


class _Projects(Versioned):
    projects: dict[str, dict[str, object]]


def path_in(state_folder: str) -> str:
    return f"{state_folder}/spare.json"


def load(state_folder: str) -> Spare | None:
    """None if it is missing or damaged."""
    with contextlib.suppress(FileNotFoundError, ValueError), open(path_in(state_folder), "rb") as file:
        return msgspec.json.decode(file.read(), type=Spare)
    return None


def save(state_folder: str, spare: Spare) -> None:
    atomic.write_private(path_in(state_folder), msgspec.json.encode(spare))


def _sound_text(path: str) -> str | None:
    """None if the file is missing, or is nothing that we could have written."""
    with contextlib.suppress(ValueError):
        found = disk.read(path)
        text = disk.whole(path, found).decode() if found else ""
        if path.endswith(".json"):
            msgspec.json.decode(text, type=_Projects if path.endswith(PROJECTS) else Versioned)
        return text if text and "\0" not in text else None
    return None


def read_files(state_folder: str, earlier: dict[str, str]) -> dict[str, str]:
    """The small files as they are now. For a damaged one, its `earlier` text stays."""
    personal = os.listdir(f"{state_folder}/personal") if os.path.isdir(f"{state_folder}/personal") else []
    names = [PROJECTS, "approvals.json", *(f"personal/{name}" for name in personal if name.endswith(".yaml"))]
    there = [name for name in names if os.path.isfile(f"{state_folder}/{name}")]
    return {name: text for name in there if (text := _sound_text(f"{state_folder}/{name}") or earlier.get(name))}


def mend_files(state_folder: str, spare: Spare) -> None:
    """Puts back each small file that is missing, unreadable or cut short."""
    for name, text in spare.files.items():
        path = f"{state_folder}/{name}"
        found = _sound_text(path)
        if found is None or (found != text and text.startswith(found)):
            if os.path.lexists(path):
                os.replace(path, database.damaged_name(path))
            atomic.write_private(path, text.encode())
            notices.add(state_folder, later("It was damaged or missing, and is restored from its spare copy."), path)
