"""Caches each skill folder's size and scan findings, until its files change."""

from __future__ import annotations

import contextlib
import os

from msgspec import Struct

from skills_manager.base import cache
from skills_manager.health import scanning, skill_info
from skills_manager.health.folders import Folder
from skills_manager.health.scanning import Scanned
from skills_manager.health.skill_info import SkillInfo
from skills_manager.security.findings import revision


class _CachedFolder(Struct, array_like=True, gc=False):
    """What is cached for one folder, with the file signatures that it is valid for."""

    signatures: dict[str, int]
    info: SkillInfo | None = None
    scanned: Scanned | None = None


class _Saved(Struct, array_like=True):
    rules: str
    folders: dict[str, _CachedFolder]


class InfoCache:
    def __init__(self, cache_folder: str) -> None:
        self._path = f"{cache_folder}/health"
        saved = cache.load(self._path, _Saved)
        self._saved = saved if saved and saved.rules == revision() else _Saved(revision(), {})
        self._folders: dict[str, _CachedFolder] = {}
        self._counted: dict[str, int] = {}
        self._changed = False

    def _cached(self, folder: Folder) -> _CachedFolder:
        if folder.path not in self._folders:
            cached = self._saved.folders.get(folder.path)
            if not cached or cached.signatures != folder.signatures or not all(folder.signatures.values()):
                cached = _CachedFolder(folder.signatures)
            self._folders[folder.path] = cached
        return self._folders[folder.path]

    def info(self, folder: Folder) -> SkillInfo:
        cached = self._cached(folder)
        if cached.info is None:
            cached.info, self._changed = skill_info.read(folder, self._counted), True
        return cached.info

    def scanned(self, folder: Folder) -> Scanned:
        cached = self._cached(folder)
        if cached.scanned is None:
            cached.scanned, self._changed = scanning.scan(folder), True
        return cached.scanned

    def save(self) -> None:
        """Writes the cache if anything was computed. What other scopes have cached is kept."""
        if not self._changed:
            return
        saved, self._changed = self._saved, False
        saved.folders = {path: cached for path, cached in saved.folders.items() if os.path.isdir(path)} | self._folders
        with contextlib.suppress(UnicodeEncodeError):  # a file name that is not Unicode
            cache.save(self._path, saved)
