"""Our JSON files, each of which names its format."""

from typing import TypeVar

import msgspec

from skills_manager.base.problem import too_new

T = TypeVar("T")


class Versioned(msgspec.Struct):
    format: int


def decode(text: str | bytes, shape: type[T], path: str, newest: int) -> T:
    """The format is read first, so that a file from a newer release is refused, and not taken for a damaged one."""
    if (found := msgspec.json.decode(text, type=Versioned).format) > newest:
        raise too_new(path, found)
    return msgspec.json.decode(text, type=shape)
