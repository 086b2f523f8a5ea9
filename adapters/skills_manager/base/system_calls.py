"""Two file operations of Linux and macOS that Python's `os` lacks. Each returns whether it worked."""

import ctypes
import os
import sys

_FICLONE = 0x40049409
_AT_FDCWD = -100
_EXCHANGE = 2
"""Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP."""
_libc = ctypes.CDLL(None) if sys.platform in ("linux", "darwin") else None


def swap(one: str, other: str) -> bool:
    """Exchanges two paths in one step."""
    first, second = os.fsencode(one), os.fsencode(other)
    if call := getattr(_libc, "renameat2", None):
        return not call(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
    if call := getattr(_libc, "renamex_np", None):
        return not call(first, second, _EXCHANGE)
    return False


def clone(source: str, target: str, mode: int) -> bool:
    """Creates `target` with the blocks of `source`, as APFS, Btrfs and XFS can."""
    if call := getattr(_libc, "clonefile", None):
        if call(os.fsencode(source), os.fsencode(target), 0):
            return False
        os.chmod(target, mode & ~0o022)
        return True
    if sys.platform == "linux":
        import fcntl

        with open(source, "rb") as old, open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as new:
            try:
                fcntl.ioctl(new.fileno(), _FICLONE, old.fileno())
                return True
            except OSError:
                os.unlink(target)
    return False
