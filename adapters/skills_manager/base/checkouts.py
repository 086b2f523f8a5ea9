"""Git checkouts, as their files show them. No git program is started: the prompt hook asks before every prompt."""

from __future__ import annotations

import contextlib
import os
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
    """This checkout's own."""
    shared_folder: str
    """The repository's, which all its worktrees use."""

    @property
    def is_added_worktree(self) -> bool:
        return self.git_folder != self.shared_folder

    @property
    def is_submodule(self) -> bool:
        return "/modules/" in self.git_folder and self.git_folder != f"{self.top}/.git" and not self.is_added_worktree

    def all_tops(self) -> list[str]:
        """Of every checkout of the repository, the main one first. Each must name the repository in turn."""
        tops = [os.path.dirname(self.shared_folder)]
        with contextlib.suppress(OSError):
            for name in sorted(os.listdir(f"{self.shared_folder}/worktrees")):
                tops.append(os.path.dirname(_named_in(f"{self.shared_folder}/worktrees/{name}/gitdir")))
        return [top for top in tops if top and (found := _at(top)) and found.shared_folder == self.shared_folder]

    def operation_under_way(self) -> str:
        """The file that shows a checkout, merge, rebase or bisect to be unfinished; else ''."""
        return next(filter(os.path.lexists, (f"{self.git_folder}/{name}" for name in _UNDER_WAY)), "")

    def last_moved(self) -> int:
        """When git last worked here, in nanoseconds. It writes these after it has changed the working tree."""
        # A stash that is popped leaves the folder of refs changed.
        paths = (f"{self.git_folder}/index", f"{self.git_folder}/HEAD", f"{self.shared_folder}/refs")
        return max((os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)), default=0)


def _named_in(file: str) -> str:
    """The path that one of git's one-line files holds, or ''."""
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                named = os.fsdecode(opened.read(4096)).removeprefix("gitdir:").strip()
            return real(join(os.path.dirname(file), named))
    return ""


def _at(top: str) -> Checkout | None:
    own = real(f"{top}/.git") if os.path.isdir(f"{top}/.git") else _named_in(f"{top}/.git")
    shared = own and (_named_in(f"{own}/commondir") or own)
    return Checkout(top, own, shared) if shared and os.path.isfile(f"{shared}/HEAD") else None


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def checkout_of(folder: str) -> Checkout | None:
    return next(filter(None, map(_at, _upwards(folder))), None)


def in_all_checkouts(project: str) -> list[str]:
    """The project's folder in each checkout of its repository, the main one first. It is always among them."""
    checkout = checkout_of(project)
    if not checkout or checkout.top not in (tops := checkout.all_tops()):
        return [project]
    below = relative(project + "/", checkout.top)
    return [f"{top}/{below}".rstrip("/") for top in tops]


def in_main_checkout(path: str) -> str:
    """What approvals and personal additions go by, so that they hold in every worktree."""
    return in_all_checkouts(path)[0]


def counts_as_registered(project: str, registered: Collection[str]) -> bool:
    return project in registered or any(other in registered for other in in_all_checkouts(project))


def project_around(folder: str, registered: Collection[str], *, only_registered: bool = False) -> str | None:
    """The nearest project at or above `folder`, and never one that belongs to another checkout."""
    home, left_a_checkout = real("~"), False
    for candidate in _upwards(real(folder)):
        checkout = _at(candidate)
        if candidate != home and (
            counts_as_registered(candidate, registered)
            or (not only_registered and os.path.lexists(project_file(candidate)))
        ):
            # A plain folder that holds several clones may be one project. A home may be a repository of dotfiles.
            around = checkout_of(candidate) if left_a_checkout else None
            return None if around and around.top != home else candidate
        left_a_checkout |= bool(checkout and not checkout.is_submodule)
    return None
