"""Tells whether the files that a cache was built from have changed, with one `stat` for each."""

import os
import time
from collections.abc import Iterable

_SETTLED_NS = 20_000_000


def signature(paths: Iterable[bytes], read_since: int = 0) -> int:
    """One number for the state of all these files.

    A build passes the time at which it began to read, in nanoseconds. If a file changed after that, it may have read
    the old content, and gets 0, which forces another build.
    """
    marks = []
    for path in paths:
        try:
            status = os.stat(path)
            marks.append((status.st_ctime_ns, status.st_mtime_ns, status.st_size))
        except OSError:
            marks.append((0, 0, 0))
    if read_since and read_since - _SETTLED_NS <= max(marks, default=(0,))[0] <= time.time_ns():
        return 0
    return hash(tuple(marks))
