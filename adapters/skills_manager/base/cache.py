"""Reads and writes cache files. One may be deleted or damaged at any time, which only costs the work to rebuild it."""

import contextlib
import os
import zlib
from typing import Any, TypeVar

import msgspec

from skills_manager.base.revision import revision

T = TypeVar("T")


def _header(data: bytes) -> bytes:
    """The first 16 bytes of a cache file: the code's revision and a checksum of the data."""
    return b"%s%08x" % (revision().encode(), zlib.crc32(data))


def load(path: str, shape: type[T]) -> T | None:
    """The cached value, or None if the file is missing, damaged or from another version of the code."""
    with contextlib.suppress(OSError, msgspec.DecodeError), open(path, "rb") as file:
        header, data = file.read(16), file.read()
        if header == _header(data):
            return msgspec.msgpack.decode(data, type=shape)
    return None


def save(path: str, value: Any) -> None:
    data = msgspec.msgpack.encode(value)
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        with open(os.open(path, flags, 0o600), "wb") as file:
            file.write(_header(data) + data)
