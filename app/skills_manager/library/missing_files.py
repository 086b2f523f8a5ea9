"""Names the parts of a pack that git keeps elsewhere, and that no copy therefore has: submodules and Git LFS files."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable

from skills_manager.adapters.pack import Companion
from skills_manager.base import disk
from skills_manager.base.git import Repo
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.library import origin
from skills_manager.library.files.pack_files import Files
from skills_manager.library.files.scan import Listing

_LFS_START = b"version https://git-lfs.github.com/spec/"
_LFS_SIZES = range(100, 1024)


def of(listing: Listing, companions: Iterable[Companion]) -> list[Problem]:
    """What a pack of the library lacks, for `lint` and `doctor`."""
    problems = lfs_pointers(listing.folder, companions) + submodules(listing)
    with contextlib.suppress(Problem):  # `update` reports a note that can't be read
        for name in came.submodules if listing.has_origin and (came := origin.of(listing.folder)) else ():
            if not any(file.startswith(f"{name}/") for file in listing.signatures):
                problems.append(submodule(f"{listing.folder}/{name}"))
    return list({problem.path: problem for problem in problems}.values())


def lfs_pointers(folder: str, companions: Iterable[Companion]) -> list[Problem]:
    paths = (f"{folder}/{file.path}" for file in companions if file.size in _LFS_SIZES)
    return [_pointer(path) for path in paths if (found := disk.read(path)) and _is_pointer(found.data)]


def lfs_pointers_among(folder: str, files: Files) -> list[Problem]:
    return [_pointer(f"{folder}/{name}") for name, file in files.items() if _is_pointer(file.content)]


def _is_pointer(content: object) -> bool:
    return isinstance(content, bytes) and len(content) in _LFS_SIZES and content.startswith(_LFS_START)


def _pointer(path: str) -> Problem:
    message = tr("This is only a Git LFS pointer, not the file itself.")
    return Problem(message, path=path, fix=tr("Run `git lfs pull` in a clone of its source, and copy the file here."))


def submodules(listing: Listing) -> list[Problem]:
    """The submodules of a checkout that were never fetched. Git leaves an empty folder for each."""
    if not listing.empty_folders:
        return []
    staged = Repo(listing.folder).files(*listing.empty_folders, options=["--stage"]) or []
    names = [entry.partition("\t")[2] for entry in staged if entry.startswith("160000")]
    return [submodule(os.path.join(listing.folder, name).replace(os.sep, "/")) for name in names]


def submodule(path: str) -> Problem:
    message = tr("This is a git submodule, whose files are not in the pack.")
    return Problem(message, path=path, fix=tr("Copy its files into this folder."))
