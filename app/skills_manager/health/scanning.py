"""Runs the security scan on a skill's folder."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from skills_manager.health.folders import Folder
from skills_manager.loading.files import start_of
from skills_manager.security.findings import Finding

MOST_BYTES = 32 << 20


class Scanned(Struct, array_like=True, gc=False):
    findings: list[Finding]
    unread: list[str]
    """The paths of files that could not be read to their end."""


def scan(folder: Folder) -> Scanned:
    from skills_manager.security import scanner

    unread = []

    def files() -> Iterator[tuple[str, bytes]]:
        for name in sorted(folder.signatures):
            path = f"{folder.path}/{name}"
            try:
                data, size = start_of(path, MOST_BYTES)
            except OSError:
                unread.append(path)
                continue
            if size > MOST_BYTES:
                unread.append(path)
            yield name, data

    return Scanned(scanner.scan(files()), unread)
