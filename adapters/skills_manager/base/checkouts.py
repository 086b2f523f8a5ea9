"""Finds git checkouts and worktrees by reading git's files.

The prompt hook does this before every prompt, so no git program is started.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from skills_manager.base.paths import join, project_file, real, relative

# Git holds one of these in its folder while it works, or while it waits for the user to finish something.
_UNDER_WAY = (
    *("index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"),
    *("rebase-merge", "rebase-apply", "sequencer", "BISECT_LOG"),
)


class Checkout(NamedTuple):
    top: str
    git_folder: str
    """The git folder of this checkout alone."""
    shared_folder: str
    """The repository's git folder, which all its worktrees use."""

    @property
    def is_added_worktree(self) -> bool:
        return self.git_folder != self.shared_folder

    @property
    def is_submodule(self) -> bool:
        return "/modules/" in self.git_folder and self.git_folder != f"{self.top}/.git" and not self.is_added_worktree

    def all_tops(self) -> list[str]:
        """The top folder of every checkout of the repository, the main one first.

        A folder counts only if it points back to the repository.
        """
        tops = [os.path.dirname(self.shared_folder)]
        with contextlib.suppress(OSError):
            for name in sorted(os.listdir(f"{self.shared_folder}/worktrees")):
                tops.append(os.path.dirname(_path_in(f"{self.shared_folder}/worktrees/{name}/gitdir")))
        return [
            top for top in tops if top and (found := _checkout_at(top)) and found.shared_folder == self.shared_folder
        ]

    def operation_under_way(self) -> str:
        """The file that shows a checkout, merge, rebase or bisect to be unfinished; else ''."""
        return next(filter(os.path.lexists, (f"{self.git_folder}/{name}" for name in _UNDER_WAY)), "")

    def last_worked(self) -> int:
        """When git last wrote anything here, in nanoseconds. A mere `git status` may."""
        return max(self.last_moved(), _time(f"{self.git_folder}/index"))

    def last_moved(self) -> int:
        """When git last changed the working tree by a checkout, reset, merge, rebase or stash, in nanoseconds."""
        # Applying a stash leaves AUTO_MERGE, and dropping one changes the folder of refs.
        return max(_time(f"{self.git_folder}/AUTO_MERGE"), _time(f"{self.shared_folder}/refs"), self._head_moved())

    def _head_moved(self) -> int:
        """By the log of HEAD, in which a plain commit is the one entry that leaves the working tree alone."""
        log = f"{self.git_folder}/logs/HEAD"
        try:
            with open(log, "rb") as file:
                file.seek(max(0, os.path.getsize(log) - 16_384))
                entries = re.findall(rb"> (\d+) [+-]\d+\t(.*)", file.read())
        except OSError:  # the log is switched off, or kept in another form: any work of git's may have been a move
            return _time(f"{self.git_folder}/index")
        for number, (seconds, what) in enumerate(reversed(entries)):
            if what.startswith((b"commit:", b"commit (amend)", b"commit (initial)")):
                continue
            if not number:
                return _time(log)
            # The log gives whole seconds. A checkout also wrote HEAD, which commits on a branch leave alone.
            latest = (int(seconds) + 1) * 10**9
            return min(latest, _time(f"{self.git_folder}/HEAD")) if what.startswith(b"checkout") else latest
        return 0


def _time(path: str) -> int:
    return os.stat(path).st_mtime_ns if os.path.exists(path) else 0


def _path_in(file: str) -> str:
    """The path that one of git's one-line files holds, or ''."""
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                named = os.fsdecode(opened.read(4096)).removeprefix("gitdir:").strip()
            return real(join(os.path.dirname(file), named))
    return ""


def _checkout_at(top: str) -> Checkout | None:
    """The checkout whose top folder is `top`, if there is one."""
    own = real(f"{top}/.git") if os.path.isdir(f"{top}/.git") else _path_in(f"{top}/.git")
    shared = own and (_path_in(f"{own}/commondir") or own)
    return Checkout(top, own, shared) if shared and os.path.isfile(f"{shared}/HEAD") else None


def upwards(folder: str) -> Iterator[str]:
    """The folder, and each one above it."""
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def checkout_of(folder: str) -> Checkout | None:
    return next(filter(None, map(_checkout_at, upwards(folder))), None)


def in_all_checkouts(project: str) -> list[str]:
    """The project's folder in each checkout of its repository, the main one first. `project` is always among them."""
    checkout = checkout_of(project)
    if not checkout or checkout.top not in (tops := checkout.all_tops()):
        return [project]
    below = relative(project + "/", checkout.top)
    return [f"{top}/{below}".rstrip("/") for top in tops]


def in_main_checkout(path: str) -> str:
    """The same path in the main checkout.

    Approvals and personal additions are stored under it, so that they hold in every worktree.
    """
    return in_all_checkouts(path)[0]


def counts_as_registered(project: str, registered: Collection[str]) -> bool:
    """Whether the project is registered, in this checkout or in another of the same repository."""
    return project in registered or any(other in registered for other in in_all_checkouts(project))


def project_around(folder: str, registered: Collection[str], *, only_registered: bool = False) -> str | None:
    """The nearest project at or above `folder`, and never one that belongs to another checkout."""
    home, left_a_checkout = real("~"), False
    for candidate in upwards(real(folder)):
        checkout = _checkout_at(candidate)
        if candidate != home and (
            counts_as_registered(candidate, registered)
            or (not only_registered and os.path.lexists(project_file(candidate)))
        ):
            # A plain folder that holds several clones may be one project. A home may be a repository of dotfiles.
            around = checkout_of(candidate) if left_a_checkout else None
            return None if around and around.top != home else candidate
        left_a_checkout |= bool(checkout and not checkout.is_submodule)
    return None
