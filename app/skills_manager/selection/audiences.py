"""Who would get to read a server or hook. One from a private file goes to each only after the user has seen it.

No pattern finds every secret in a command line, an address or a script, so the user's eyes decide.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from skills_manager.base import remedies
from skills_manager.base.checkouts import in_main_checkout
from skills_manager.base.language import tr
from skills_manager.base.paths import shown
from skills_manager.base.problem import Problem
from skills_manager.library import origin
from skills_manager.library.catalog import Stored


class Audience(NamedTuple):
    key: str
    """What the user's answers are stored under."""
    label: str


def project(root: str) -> Audience:
    """The worktrees of a repository are one audience."""
    return Audience(f"project {in_main_checkout(root)}", shown(root))


def export() -> Audience:
    return Audience("export", tr("an export"))


def remote(url: str) -> Audience:
    return Audience(f"remote {url}", url)


def came_from_private_file(stored: Stored, was_imported: Callable[[Stored], bool]) -> bool:
    """For a pack of the library. What the user wrote there, or fetched and left unchanged, did not."""
    info = stored.info
    if info.from_private_file is False:
        return False
    if info.from_private_file is None:
        return not stored.listing.has_origin and was_imported(stored)
    with contextlib.suppress(Problem):  # `update` reports a note that can't be read
        if stored.listing.has_origin and (fetched := origin.of(stored.folder)):
            return fetched.hash != info.content
    return True


def held_back(stored: Stored, audience: Audience) -> Problem:
    message = tr(
        "'{id}' needs your OK before it goes to {audience}: it came from a private file, and may hold a secret.",
        id=stored.info.id,
        audience=audience.label,
    )
    fix = remedies.CONFIRM_IN_A_TERMINAL
    return Problem(message, path=stored.folder, fix=fix, pack=stored.info.id)
