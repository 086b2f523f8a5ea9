"""A pack's files while they are copied from one place to another. A large one stays on disk, and is read in chunks."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.base import atomic, disk
from skills_manager.base.atomic import Content, Copy
from skills_manager.base.disk import FileRead

SMALL = 1 << 16
"""A file of up to this many bytes is carried in memory."""


class PackFile(NamedTuple):
    content: Content
    executable: bool | None = None
    """With None, a file that is already at the target keeps its executable bit."""
    private: bool = False
    """Whether only its owner may read it."""

    @classmethod
    def of(cls, path: str, found: FileRead, *, private: bool = False) -> PackFile:
        """The file that `disk.read` found at `path`. With `private`, it is that whatever its own mode."""
        content = found.data if found.data is not None and found.size <= SMALL else Copy(path, found.digest)
        return cls(content, found.executable, private or found.private)

    @property
    def mode(self) -> int:
        return mode_of_copy(bool(self.executable), self.private)

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else os.path.getsize(self.content.path)

    @property
    def digest(self) -> str:
        return atomic.digest_of(self.content)

    def read(self) -> FileRead:
        """What `disk.read` would find once the file is written."""
        if isinstance(self.content, bytes):
            return FileRead(*disk.digests(self.content), self.size, self.mode, 0, self.content)
        found = disk.read(self.content.path)
        if not found:
            raise FileNotFoundError(2, os.strerror(2), self.content.path)
        found.mode = self.mode
        return found


Files = dict[str, PackFile]
"""A pack's files, by their names from the pack's folder."""


def mode_of_copy(executable: bool, private: bool) -> int:
    mode = 0o755 if executable else 0o644
    return mode & 0o700 if private else mode


def chunks_of(content: Content) -> Iterable[bytes]:
    return (content,) if isinstance(content, bytes) else content.chunks()


def with_modes(files: Files) -> list[tuple[str, Content, int]]:
    """Lists each file's name, content and mode, as `writer.new_folder` takes them."""
    return [(name, file.content, file.mode) for name, file in files.items()]
