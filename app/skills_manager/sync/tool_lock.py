"""Cline's lock on its file of MCP servers, taken in the way that Cline takes it.

The lock is a folder `<file>.lock` with one file in it that names its owner. It is built under another name and renamed
into place, so a held lock is never empty. Cline reads, changes and writes its file while it holds the lock.
"""

from __future__ import annotations

import contextlib
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.sync.replacing import Busy

GUARDED_FILE = "cline_mcp_settings.json"
WAIT_SECONDS = 4.0
ABANDONED_AFTER_SECONDS = 10.0
"""Cline's own rule: a lock of this age was left by a process that died."""
_PAUSE_SECONDS = 0.025


@contextlib.contextmanager
def held_for(path: str) -> Iterator[None]:
    """Holds the lock if `path` is Cline's file. Raises `Busy` if somebody else keeps it."""
    if os.path.basename(path) != GUARDED_FILE:
        yield
        return
    lock, token = f"{path}.lock", f"{os.getpid()}.{time.time_ns() // 1_000_000}.{uuid.uuid4()}"
    deadline = time.monotonic() + WAIT_SECONDS
    try:
        while not _take(lock, token):
            if time.monotonic() > deadline:
                message = tr("Cline is writing this file and holds its lock, so it was left as it is.")
                raise Busy(message, path=path, fix=tr("Try again in a moment."))
            _clear_if_abandoned(lock)
            time.sleep(_PAUSE_SECONDS)
        yield
    finally:
        _release(lock, [f"owner.{token}"])


def _take(lock: str, token: str) -> bool:
    staged = f"{lock}.tmp.{token}"
    try:
        os.makedirs(staged)
        Path(staged, f"owner.{token}").write_bytes(token.encode())
        if os.path.lexists(lock):
            return False
        with contextlib.suppress(OSError):  # somebody was quicker; each system has another error for that
            os.rename(staged, lock)
            return True
        return False
    finally:
        atomic.discard(staged)


def _clear_if_abandoned(lock: str) -> None:
    with contextlib.suppress(OSError):
        # The owners are listed first, so that a lock which is taken anew in between is never the one that is cleared.
        owners = os.listdir(lock)
        if not os.path.islink(lock) and time.time() - os.stat(lock).st_mtime >= ABANDONED_AFTER_SECONDS:
            _release(lock, owners)


def _release(lock: str, owners: list[str]) -> None:
    """Leaves a lock that has another owner."""
    with contextlib.suppress(OSError):
        for name in owners:
            os.unlink(f"{lock}/{name}")
        os.rmdir(lock)
