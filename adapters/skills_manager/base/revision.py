"""Identifies the version of the code that reads and renders packs, so that an upgrade outdates what was cached."""

import os
import zlib
from functools import cache
from itertools import chain


@cache
def revision() -> str:
    """A checksum of the names and modification times of the files in `base` and `adapters`."""
    marks, base = [], os.path.dirname(__file__)
    for folder, folders, files in chain(os.walk(base), os.walk(os.path.join(os.path.dirname(base), "adapters"))):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        marks += [(name, os.stat(f"{folder}/{name}").st_mtime_ns) for name in sorted(files)]
    return f"{zlib.crc32(repr(marks).encode()):08x}"
