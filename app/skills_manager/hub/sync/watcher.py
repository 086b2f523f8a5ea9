"""The watcher. An event only ever means "look again": sync works out what changed."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from skills_manager.base.file_stats import STAGED, is_ignored, signature
from skills_manager.base.language import later, tr
from skills_manager.base.paths import Paths, posix, real, relative, within
from skills_manager.base.problem import Problem

QUIET = 0.05
"""Seconds without an event that end a burst. A long burst, such as a `git pull`, is given ten times that."""
LONGEST_WAIT = 10.0
HEALTH_CHECK = 5.0
WAITING_CHECK = 0.5
_IN_THE_ROOT = ("", "skills", "config.yaml", "sets.yaml", "_disabled.flag", "tools", ".gitignore")
# Opening and closing a file are left out, or reading a pack would set the watcher off again.
_EVENTS: list[type[events.FileSystemEvent]] = [
    kind
    for name, kind in vars(events).items()
    if isinstance(kind, type) and issubclass(kind, events.FileSystemEvent)
    if not any(word in name for word in ("Opened", "Closed", "FileSystem", "DirModified"))
]


class Looked(NamedTuple):
    """What one call of `look` tells the watcher."""

    written: Mapping[str, int] = MappingProxyType({})
    """The signatures of the watched files that the look wrote itself."""
    waiting_for: Sequence[str] = ()
    """Look again as soon as one of these files is gone. With '' among them, in a moment."""


class Watcher(events.FileSystemEventHandler):
    """Calls `look` from a thread of its own: once at the start, and once after each burst of changes.

    `outside` gives the folders and files to watch beside the library's own, there yet or not,
    or None where it can't tell for now. `between_looks` is called every few seconds while nothing changes.
    """

    def __init__(
        self,
        look: Callable[[], Looked | None],
        warn: Callable[[Problem], None],
        outside: Callable[[], list[str] | None],
        between_looks: Callable[[], object] = object,
    ) -> None:
        self.look, self.outside, self.warn, self.between_looks = look, outside, warn, between_looks
        self.paths = Paths.current()
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._observer: BaseObserver | None = None
        self._watched: dict[tuple[str, bool], tuple[int, int] | None] = {}
        self._outside: list[str] = []
        self._beside: dict[str, list[str]] = {}
        """The files, and the folders that are not there yet, by the nearest folder above them."""
        self._polling = False
        self._touched: list[str] = []
        """A path for each event since the last look, or '' where events were lost."""
        self._folders_changed = True

    def start(self) -> None:
        self._wake.set()
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        self._thread.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # Editors save by renaming, so the real name may be the destination.
        paths = [posix(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if touched := list(filter(self._matters, paths)) if paths else [""]:
            self._folders_changed |= any(map(self._may_change_what_is_watched, touched))
            self._touched.extend(touched)
            self._wake.set()

    def _may_change_what_is_watched(self, path: str) -> bool:
        is_settings = os.path.basename(path) in ("config.yaml", "project.yaml", "lock.yaml")
        return is_settings or path in ("", self.paths.projects) or os.path.islink(path)

    def _matters(self, path: str) -> bool:
        if any(is_ignored(name) for name in path.split("/")[-4:]) or STAGED in path:
            return False
        if within(path, f"{self.paths.state}/personal"):
            return True
        if os.path.dirname(path) == self.paths.state:
            return path in (self.paths.projects, self.paths.trust)
        if within(path, self.paths.root):
            return relative(path, self.paths.root).partition("/")[0] in _IN_THE_ROOT
        # A folder that is watched only for the sake of a file in it, such as the top of a project.
        if os.path.dirname(path) in self._beside:
            return any(within(named, path) or within(path, named) for named in self._beside[os.path.dirname(path)])
        return True

    def _run(self) -> None:
        last = Looked()
        while not self._stopped.is_set():
            if self._wake.wait(WAITING_CHECK if last.waiting_for else HEALTH_CHECK):
                self._wait_for_quiet()
            touched = self._touched[:]
            del self._touched[: len(touched)]
            edited = any(path not in last.written or last.written[path] != _signature(path) for path in set(touched))
            edited |= not all(map(os.path.lexists, last.waiting_for))
            # A folder that is replaced or unmounted stops reporting without a word.
            if not self._stopped.is_set() and (self._rewatch() or edited or self._polling):
                last = self.look() or Looked()
            elif not self._stopped.is_set():
                self.between_looks()
        self._stop_observer()

    def _wait_for_quiet(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while self._wake.is_set() and time.monotonic() < deadline:
            self._wake.clear()
            if self._stopped.wait(QUIET * (10 if len(self._touched) > 50 else 1)):
                break

    def _folders(self) -> list[tuple[str, bool]]:
        """The folders to watch, each with whether its sub-folders count too.

        A linked pack is watched at its target, since it reports nothing through its link.
        """
        paths = self.paths
        outside = [path if os.path.islink(path) and os.path.isfile(path) else real(path) for path in self._outside]
        deep = [real(paths.skills), real(paths.tools), f"{paths.state}/personal", *filter(os.path.isdir, outside)]
        flat = {paths.root, paths.state, *(os.path.dirname(real(path)) for path in (paths.config, paths.sets))}
        beside: dict[str, list[str]] = {}
        for path in (path for path in outside if path not in deep):
            folder = os.path.dirname(path)
            while not os.path.isdir(folder) and folder != os.path.dirname(folder):
                folder = os.path.dirname(folder)
            if not any(within(folder, other) for other in deep):
                beside.setdefault(folder, []).append(path)
        for folder in flat & beside.keys():
            beside[folder] += (real(path) for path in (paths.config, paths.sets))
        self._beside = beside
        return [*((folder, False) for folder in {*flat, *beside}), *((folder, True) for folder in deep)]

    def _identities(self) -> dict[tuple[str, bool], tuple[int, int] | None]:
        return {folder: _identity(folder[0]) for folder in self._folders()}

    def _rewatch(self) -> bool:
        """Whether the folders to watch, or what stands at their paths, changed."""
        folders = self._identities()
        if self._folders_changed or self._polling or folders != self._watched:
            self._folders_changed = False
            if (outside := self.outside()) is None:
                self._folders_changed = True
            else:
                self._outside = outside
                folders = self._identities()
        alive = self._polling or (self._observer and all(emitter.is_alive() for emitter in self._observer.emitters))
        if folders == self._watched and alive:
            return False
        self._stop_observer()
        self._watched, self._observer = folders, Observer()
        try:
            self._observer.start()
            for (folder, deep), identity in folders.items():
                if identity:
                    self._observer.schedule(self, folder, recursive=deep, event_filter=_EVENTS)
            self._polling = False
        except OSError as error:
            self._stop_observer()
            self._polling = True
            fix = tr("On Linux, raise fs.inotify.max_user_watches and max_user_instances.")
            message = later("Changes can't be watched ({cause}), so we look every {n:.0f} seconds.")
            self.warn(Problem(tr(message, cause=error.strerror, n=HEALTH_CHECK), fix=fix))
        return True

    def _stop_observer(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None


def _signature(path: str) -> int | None:
    try:
        return signature(os.stat(path))
    except OSError:
        return None


def _identity(folder: str) -> tuple[int, int] | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino
