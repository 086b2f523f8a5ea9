"""What the cache holds of each source: its repository, what it offers, and how its last fetch went."""

from __future__ import annotations

import contextlib
import os
from typing import NamedTuple, TypeVar

import msgspec

from skills_manager.base import atomic
from skills_manager.base.paths import Paths
from skills_manager.base.text import digest
from skills_manager.hub.sources.results import Place, Result

T = TypeVar("T")


class Entry(msgspec.Struct):
    result: Result
    keywords: list[str]
    body: str


def top(paths: Paths) -> str:
    return f"{paths.cache}/sources-{paths.mark}"


def repositories(paths: Paths) -> str:
    return f"{top(paths)}/repositories"


def offers(paths: Paths) -> str:
    return f"{top(paths)}/offers"


class FetchedSource(NamedTuple):
    """Unlike other caches, these files outlive an upgrade, since only the network could bring them back."""

    paths: Paths
    address: str

    @property
    def folder(self) -> str:
        return f"{offers(self.paths)}/{digest(os.fsencode(self.address))[:16]}"

    @property
    def version(self) -> str:
        """Changes with `entries`. '' if it has not been fetched."""
        with contextlib.suppress(OSError):
            status = os.stat(f"{self.folder}/entries")
            return f"{status.st_mtime_ns}-{status.st_size}"
        return ""

    def place(self) -> Place | None:
        return self._load("place", Place)

    def entries(self) -> list[Entry] | None:
        return self._load("entries", list[Entry])

    def save(self, place: Place, entries: list[Entry] | None = None) -> None:
        if entries is not None:
            atomic.write_private(f"{self.folder}/entries", msgspec.msgpack.encode(entries))
        atomic.write_private(f"{self.folder}/place", msgspec.msgpack.encode(place))

    def _load(self, name: str, shape: type[T]) -> T | None:
        with contextlib.suppress(OSError, ValueError), open(f"{self.folder}/{name}", "rb") as file:
            return msgspec.msgpack.decode(file.read(), type=shape)
        return None
