"""Keeps to one running app for each library, by a lock file.

A second launch asks the first to raise its window by making a "request" folder, which the first watches for.
"""

from __future__ import annotations

import contextlib
import logging
import os
import time
from collections.abc import Callable

from PySide6.QtCore import QFileSystemWatcher, QLockFile

from skills_manager.hub.language import tr
from skills_manager.hub.types import Paths, Problem

WAIT_SECONDS = 10.0
"""How long to wait for an app that is still starting, or just ending."""


class SingleInstance:
    def __init__(self) -> None:
        paths = Paths.current()
        self._folder = f"{paths.cache}/running"
        name = f"{self._folder}/{paths.mark}"
        self._request, self._lock = f"{name}.request", QLockFile(f"{name}.lock")
        self._lock.setStaleLockTime(0)  # it is stale when its process is gone, and never by age
        self._watcher: QFileSystemWatcher | None = None

    def claim(self, *, raise_other: bool = True) -> bool:
        """False if another app has this library."""
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, 0o700, exist_ok=True)
        deadline, requested = time.monotonic() + WAIT_SECONDS, False
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                break  # a cache that can't be written is no reason not to start
            if not raise_other or (requested and not os.path.exists(self._request)):
                return False
            if time.monotonic() > deadline:
                fix = tr("Quit it, and try again.")
                raise Problem(tr("Skills Manager is running already, but does not answer."), fix=fix)
            if not requested:
                with contextlib.suppress(OSError):
                    os.makedirs(self._request, exist_ok=True)  # Windows would not let a file go while it is open here
                    requested = True
            time.sleep(0.05)
        self._take_request()  # our own, or one that was meant for an app that has ended
        return True

    def listen(self, raise_window: Callable[[], object]) -> None:
        def answer() -> None:
            if self._take_request():
                raise_window()

        self._watcher = QFileSystemWatcher()
        self._watcher.directoryChanged.connect(lambda _: answer())
        if not self._watcher.addPath(self._folder):
            logging.warning("A second launch can't raise this window: %s can't be watched", self._folder)
        answer()

    def release(self) -> None:
        self._watcher = None
        self._lock.unlock()

    def _take_request(self) -> bool:
        try:
            os.rmdir(self._request)
        except OSError:
            return False
        return True
