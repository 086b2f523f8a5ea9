"""Reads files, and tells whether they have changed since they were last read."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Iterator
from hashlib import sha256

from msgspec import Struct

from skills_manager.base.file_stats import is_ignored, signature
from skills_manager.base.text import digest

HAS_MODES = sys.platform != "win32"
KEPT_IN_MEMORY = 2 << 20
"""A larger file is only ever read in chunks."""
READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


def is_link(status: os.stat_result) -> bool:
    """A symbolic link, or an NTFS junction."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == 0xA0000003


def is_coarse(status: os.stat_result) -> bool:
    """Whether the file system keeps whole seconds, as FAT and some network shares do."""
    return status.st_mtime_ns % 10**9 == 0 and status.st_ctime_ns % 10**7 == 0


def settled_signature(status: os.stat_result) -> int:
    """The file's `signature`, or 0 while the file is so new that another edit could leave the same one.

    Callers must treat 0 as changed.
    """
    tick = 2_100_000_000 if is_coarse(status) else 20_000_000
    return 0 if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < tick else signature(status)


class FileRead(Struct, gc=False):
    """A regular file as it was read."""

    digest: str
    text_digest: str
    """A digest that is the same for LF and CRLF line endings."""
    size: int
    mode: int
    seen: int
    """Its `settled_signature` when it was read."""
    data: bytes | None
    """None for a file larger than `KEPT_IN_MEMORY`."""

    @property
    def executable(self) -> bool:
        return HAS_MODES and bool(self.mode & 0o100)

    @property
    def private(self) -> bool:
        """Whether only its owner may read it."""
        return HAS_MODES and not self.mode & 0o044

    @property
    def is_blank(self) -> bool:
        """Empty or all zeros, as a power cut leaves a file that had not reached the disk."""
        return self.data is not None and not self.data.strip(b"\0")


def digests(data: bytes) -> tuple[str, str]:
    """Returns the exact digest, and one that ignores the line endings of a text file."""
    exact = digest(data)
    is_text_with_crlf = b"\r\n" in data and b"\0" not in data[:8000]
    return exact, digest(data.replace(b"\r\n", b"\n")) if is_text_with_crlf else exact


def read(path: str) -> FileRead | None:
    """Reads a file, or returns None if there is none. Anything but a regular file raises."""
    try:
        handle = os.open(path, READ)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise IsADirectoryError(21, "This is not a regular file", path)
        seen, mode = settled_signature(status), stat.S_IMODE(status.st_mode)
        if status.st_size > KEPT_IN_MEMORY:
            return FileRead(*_large_digests(handle), status.st_size, mode, seen, None)
        data = b"".join(chunks(handle, status.st_size + 1))
        return FileRead(*digests(data), len(data), mode, seen, data)
    finally:
        os.close(handle)


def chunks(handle: int, size: int = 1 << 20) -> Iterator[bytes]:
    while chunk := os.read(handle, size):
        yield chunk


def _large_digests(handle: int) -> tuple[str, str]:
    exact, text, carried, binary = sha256(), sha256(), b"", None
    for chunk in chunks(handle):
        binary = b"\0" in chunk[:8000] if binary is None else binary
        exact.update(chunk)
        if not binary:
            joined = carried + chunk
            carried = b"\r" if joined.endswith(b"\r") else b""
            text.update(joined.removesuffix(b"\r").replace(b"\r\n", b"\n"))
    text.update(carried)
    return exact.hexdigest()[:32], (exact if binary else text).hexdigest()[:32]


def whole(path: str, found: FileRead) -> bytes:
    """A file's content, read again from `path` if it was too large to keep."""
    if found.data is not None:
        return found.data
    with open(path, "rb") as file:
        return file.read()


def walk(folder: str, prefix: str = "", depth: int = 32) -> Iterator[str]:
    """The regular files below a folder, without following links."""
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not is_ignored(entry.name)]
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield prefix + entry.name
        elif depth and entry.is_dir(follow_symlinks=False) and not is_link(entry.stat(follow_symlinks=False)):
            yield from walk(entry.path, f"{prefix}{entry.name}/", depth - 1)
