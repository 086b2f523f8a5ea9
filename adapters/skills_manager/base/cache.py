"""Caches: files that may be deleted or damaged at any time, at the cost of some work."""

import contextlib
import os
import zlib
from typing import Any, TypeVar

import msgspec

from skills_manager.base.revision import revision

T = TypeVar("T")


def _mark(data: bytes) -> bytes:
    return b"%s%08x" % (revision().encode(), zlib.crc32(data))


def load(path: str, shape: type[T]) -> T | None:
    with contextlib.suppress(OSError, msgspec.DecodeError), open(path, "rb") as file:
        mark, data = file.read(16), file.read()
        if mark == _mark(data):
            return msgspec.msgpack.decode(data, type=shape)
    return None


def save(path: str, value: Any) -> None:
    data = msgspec.msgpack.encode(value)
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(
            os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o600), "wb"
        ) as file:
            file.write(_mark(data) + data)
