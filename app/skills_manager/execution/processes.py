"""Running a program with a time limit and an output cap, and leaving none of its processes behind."""

from __future__ import annotations

import contextlib
import glob
import os
import signal
import subprocess
import sys
import threading
import time
from typing import IO, NamedTuple

MAX_OUTPUT = 30_000
_POLL = 0.05


class Finished(NamedTuple):
    output: str
    """Both streams, as they came."""
    cut: int
    """How many more bytes there were."""
    code: int | None
    """None where it had to be ended."""


class _Output(threading.Thread):
    """Reads past the cap too, or the program would block on a full pipe."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self.pipe, self.kept, self.total = pipe, b"", 0

    def run(self) -> None:
        with self.pipe:
            while chunk := self.pipe.read(1 << 16):
                self.kept += chunk[: MAX_OUTPUT - len(self.kept)]
                self.total += len(chunk)


def run(command: list[str], cwd: str, variables: dict[str, str], seconds: float, cancel: threading.Event) -> Finished:
    process = subprocess.Popen(
        command,
        bufsize=0,
        cwd=cwd,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert process.stdout
    output, deadline, code = _Output(process.stdout), time.monotonic() + seconds, None
    try:
        output.start()
        while code is None and time.monotonic() < deadline and not cancel.is_set():
            with contextlib.suppress(subprocess.TimeoutExpired):
                code = process.wait(_POLL)
    finally:
        _end_tree(process)
        process.wait()
    output.join(1)  # a daemon that got away may hold the pipe open for good
    text = output.kept.decode(errors="replace").replace("\r\n", "\n")
    return Finished(text, output.total - len(output.kept), code)


def _end_tree(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            with contextlib.suppress(OSError):
                subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
            process.kill()
    else:
        # `setsid`, `timeout` and job control take a process out of the group, so descent counts as well.
        doomed, table = {process.pid}, _table()
        while more := {pid for pid, links in table.items() if links & doomed} - doomed:
            doomed |= more
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
        for pid in doomed - {process.pid}:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)


def _table() -> dict[int, set[int]]:
    """Each process's parent and group, and on Linux its session."""
    table = {}
    if sys.platform == "linux":
        for path in glob.glob("/proc/[0-9]*/stat"):
            with contextlib.suppress(OSError), open(path, "rb") as file:
                table[int(path.split("/")[2])] = set(map(int, file.read().rpartition(b")")[2].split()[1:4]))
    else:
        with contextlib.suppress(OSError):
            listing = subprocess.run(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], capture_output=True)
            for line in listing.stdout.splitlines():
                pid, *links = map(int, line.split())
                table[pid] = set(links)
    return table
