"""The repository in `state/` that holds a copy of the library's remote. If it is damaged, it is fetched again."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

import msgspec

from skills_manager.base import atomic, disk
from skills_manager.base.git import Repo
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.library.network import git

_CHECKLIST = "skm-files.json"
"""A file with each file's digest as we left it. git overlooks some damage, and blames the remote for the rest."""
_HAS_CHECKLIST = "skm.checklist"
"""A git setting that tells a repository whose checklist was lost from one that never had one."""
_MOST_PACK_FILES = 50


@contextlib.contextmanager
def opened(folder: str, notes: list[Problem], *, was_used: bool) -> Iterator[git.Repository]:
    """Opens the repository, or a new one if it is damaged, which is reported in `notes`.

    With `was_used`, a missing repository counts as damage.
    """
    try:
        checklist = _checklist(folder)
        if damaged := _damaged_file(folder, checklist, was_used):
            message = tr("This was damaged or missing. It is only a copy of the remote, so that is fetched again.")
            notes.append(Problem(message, path=damaged))
        if damaged or not checklist:
            git.remove(folder)
            checklist = {}
        repository = git.Repository(folder)
        # git rewrites the other files as it works. After a kill, that must not look like damage.
        objects = {name: digest for name, digest in checklist.items() if name.startswith("objects/")}
        _save(folder, objects | {"HEAD": _digest(f"{folder}/HEAD")})
        succeeded = False
        try:
            yield repository
            succeeded = True
        finally:
            _close(repository, objects, succeeded)
    except OSError as error:
        raise Problem.from_os(error, str(error.filename or folder)) from None


def _checklist(folder: str) -> dict[str, str] | None:
    try:
        found = disk.read(f"{folder}/{_CHECKLIST}")
        return msgspec.json.decode(found.data or b"", type=dict[str, str]) if found else None
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def _damaged_file(folder: str, checklist: dict[str, str] | None, was_used: bool) -> str:
    """The path of the first damaged or missing file, or '' if all is well."""
    if not os.path.isdir(folder):
        return folder if was_used else ""
    if checklist is None:
        had_one = Repo(folder).ask("config", "--file", "config", _HAS_CHECKLIST, may_find_none=True)
        return "" if had_one == "" else f"{folder}/{_CHECKLIST}"
    changed = [name for name, digest in checklist.items() if _digest(f"{folder}/{name}") != digest]
    return f"{folder}/{changed[0]}" if changed else ""


def _digest(path: str) -> str:
    try:
        found = disk.read(path)
    except OSError:
        return ""
    return found.digest if found else ""


def _close(repository: git.Repository, checked: dict[str, str], succeeded: bool) -> None:
    """Records the files as they are now. If one may be at fault, the next run starts from an empty repository."""
    folder = repository.folder
    try:
        if not succeeded:
            repository.run("fsck", "--connectivity-only")
        repository.run("config", _HAS_CHECKLIST, "true")
        if sum(name.endswith(".pack") for name in disk.walk(folder)) > _MOST_PACK_FILES:  # each exchange adds one
            repository.run("repack", "-a", "-d", "-n", "--quiet")
    except Problem:
        _save(folder, {})
        return
    names = sorted(set(disk.walk(folder)) - {_CHECKLIST})
    if any(name.endswith(".lock") for name in names):  # left by a git that was killed
        names = []
    _save(folder, {name: checked.get(name) or _digest(f"{folder}/{name}") for name in names})


def _save(folder: str, checklist: dict[str, str]) -> None:
    atomic.write_private(f"{folder}/{_CHECKLIST}", msgspec.json.encode(checklist), durable=False)
