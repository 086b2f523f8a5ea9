"""Notices that a delivered file was edited, at next to no cost.

Watching each delivered folder would use up the system's watches. So the files' times are looked at instead, a share
of them every few seconds, and only a difference starts the real comparison.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from skills_manager.base.paths import USER
from skills_manager.hub.workspace import Workspace
from skills_manager.sync.ledger_keys import address_of

PAUSE = 4.0
"""The fewest seconds between two shares. The watcher calls every five."""
_SHARES_IN_A_ROUND, _SMALLEST_SHARE, _LARGEST_SHARE = 9, 200, 3000


def delivered_paths() -> list[str]:
    """Our files, in shares. Each share is one string, which takes little memory.

    Settings files are left out: their tools rewrite them all day.
    """
    paths: dict[str, None] = {}
    with Workspace.reading() as workspace:
        for scope_id in sorted(workspace.state.synced_scopes()):
            root = workspace.paths.home if scope_id == USER else scope_id
            for key, item in workspace.state.ledger(scope_id).items.items():
                if item.shape not in ("key", "element"):
                    path = os.path.join(root, address_of(key, item.shape).path)
                    paths |= dict.fromkeys(f"{path}/{name}" if name else path for name in item.files)
            workspace.state.store()  # which frees the ledger's memory
    listed = list(paths)
    size = min(max(len(listed) // _SHARES_IN_A_ROUND + 1, _SMALLEST_SHARE), _LARGEST_SHARE)
    return ["\0".join(listed[start : start + size]) for start in range(0, len(listed), size)]


class Patrol:
    """`shares` gives `delivered_paths`, or None where it can't tell for now. `noticed` is called on a difference."""

    def __init__(self, shares: Callable[[], list[str] | None], noticed: Callable[[], object]) -> None:
        self._ask_for_shares, self._noticed = shares, noticed
        self._shares: list[str] = []
        self._seen: dict[int, int] = {}
        """By share: a hash of its files' times."""
        self._compared_at = self._listed_for = self._turn = 0
        self._next_step = 0.0

    def note_comparison(self) -> None:
        """Call it just before the files are really compared: edits up to now need no notice. Safe on any thread."""
        self._compared_at = time.time_ns()

    def step(self) -> None:
        """Looks at the next share, if it is time to."""
        if time.monotonic() < self._next_step:
            return
        self._next_step = time.monotonic() + PAUSE
        compared_at = self._compared_at
        if compared_at != self._listed_for and (shares := self._ask_for_shares()) is not None:
            self._shares, self._seen, self._listed_for = shares, {}, compared_at
        if self._shares:
            self._turn = (self._turn + 1) % len(self._shares)
            times = tuple(map(_last_touched, self._shares[self._turn].split("\0")))
            before, self._seen[self._turn] = self._seen.get(self._turn), hash(times)
            # A time in the future, from another machine's clock, would be noticed again after each comparison.
            now = time.time_ns()
            is_new = any(self._listed_for <= one <= now for one in times) if before is None else before != hash(times)
            if is_new:
                self._noticed()


def _last_touched(path: str) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns  # on Windows, ctime is the file's creation
