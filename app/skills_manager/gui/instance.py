"""One app for each library. A lock file decides which. A second launch knocks: it makes a folder for the first."""

from __future__ import annotations

import contextlib
import logging
import os
import time
from collections.abc import Callable

from PySide6.QtCore import QFileSystemWatcher, QLockFile

from skills_manager.hub.language import tr
from skills_manager.hub.types import Paths, Problem

PATIENCE = 10.0
"""Seconds to wait for an app that is still starting, or just ending."""


class Instance:
    def __init__(self) -> None:
        paths = Paths.current()
        self._folder = f"{paths.cache}/running"
        name = f"{self._folder}/{paths.mark}"
        self._knock, self._lock = f"{name}.knock", QLockFile(f"{name}.lock")
        self._lock.setStaleLockTime(0)  # it is stale when its process is gone, and never by age
        self._door: QFileSystemWatcher | None = None

    def claim(self, *, raise_other: bool = True) -> bool:
        """False if another app has this library."""
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, 0o700, exist_ok=True)
        deadline, knocked = time.monotonic() + PATIENCE, False
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                break  # a cache that can't be written is no reason not to start
            if not raise_other or (knocked and not os.path.exists(self._knock)):
                return False
            if time.monotonic() > deadline:
                fix = tr("Quit it, and try again.")
                raise Problem(tr("Skills Manager is running already, but does not answer."), fix=fix)
            if not knocked:
                with contextlib.suppress(OSError):
                    os.makedirs(self._knock, exist_ok=True)  # Windows would not let a file go while it is open here
                    knocked = True
            time.sleep(0.05)
        self._take_knock()  # our own, or one that was meant for an app that has ended
        return True

    def listen(self, knocked: Callable[[], object]) -> None:
        def answer() -> None:
            if self._take_knock():
                knocked()

        self._door = QFileSystemWatcher()
        self._door.directoryChanged.connect(lambda _: answer())
        if not self._door.addPath(self._folder):
            logging.warning("A second launch can't raise this window: %s can't be watched", self._folder)
        answer()

    def release(self) -> None:
        self._door = None
        self._lock.unlock()

    def _take_knock(self) -> bool:
        try:
            os.rmdir(self._knock)
        except OSError:
            return False
        return True
