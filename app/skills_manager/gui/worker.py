"""Runs calls one after another in a child process, which ends when there is nothing to do.

A process, unlike a thread, reads the library while the window is being built, never competes with the window for
Python's interpreter lock, and gives its memory back when it ends.
"""

from __future__ import annotations

import contextlib
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from skills_manager.hub import language
from skills_manager.hub.app.child import load_the_hub
from skills_manager.hub.types import own_command

T = TypeVar("T")
IDLE_SECONDS = 20.0
"""How long the child waits for another call before it ends."""


class Call:
    """`work` must survive pickling: a function of the hub, or a `partial` of one with plain values.

    `on_answer` gets a kind and a value, on the worker's thread. Any number of `progress` come first, and then one of
    `result`, `problem`, `error` (with its text and its traceback) and `cancelled`.
    """

    def __init__(self, work: Callable[[], object] | None, on_answer: Callable[[str, Any], object]) -> None:
        self.work, self.on_answer = work, on_answer
        self.cancelled = False
        """Set this when a newer call makes it needless. It is skipped if it has not begun, and its result dropped."""


class Worker:
    def __init__(self) -> None:
        self._calls: SimpleQueue[Call | None] = SimpleQueue()
        self._child: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        self._thread.start()

    @property
    def pid(self) -> int | None:
        return child.pid if (child := self._child) else None

    def submit(self, call: Call) -> Call:
        self._calls.put(call)
        return call

    def warm_up(self) -> None:
        """Starts the child now, so that it is ready by the time of the first real call."""
        self.submit(Call(load_the_hub, lambda *_: None))

    def ask(self, work: Callable[[], T], otherwise: T) -> T:
        """Waits for the result, which is `otherwise` if the call fails. Not for the UI thread."""
        answer: SimpleQueue[T] = SimpleQueue()

        def take(kind: str, value: Any) -> None:
            if kind != "progress":
                answer.put(value if kind == "result" else otherwise)

        self.submit(Call(work, take))
        return answer.get()

    def close_when_done(self) -> None:
        self._calls.put(None)

    def close(self) -> None:
        """What is in the queue is finished first."""
        self.close_when_done()
        self._thread.join()

    def _run(self) -> None:
        while True:
            try:
                call = self._calls.get(timeout=IDLE_SECONDS if self._child else None)
            except Empty:
                self._end_child()
                continue
            if not call:
                self._end_child()
                return
            call.on_answer(*self._outcome(call))
            del call  # with what it holds, which may be a closed dialog

    def _outcome(self, call: Call) -> tuple[str, Any]:
        if call.cancelled or not call.work:
            return "cancelled" if call.cancelled else "result", None
        try:
            return self._exchange(call)
        except Exception as error:
            self._end_child()
            return "error", (repr(error), traceback.format_exc())

    def _exchange(self, call: Call) -> tuple[str, Any]:
        request = pickle.dumps((language.chosen(), pickle.dumps(call.work)))
        if not self._child or self._child.poll() is not None:
            self._end_child()
            self._child = subprocess.Popen(
                [*own_command(), "--serve-the-app"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if sys.stderr else subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write(request)
        self._child.stdin.flush()
        while True:
            if not self._child.stdout.peek(1):  # type: ignore[attr-defined]
                raise ChildProcessError(f"The worker ended with code {self._child.wait()}")
            kind, value = pickle.load(self._child.stdout)
            if kind != "progress":
                return kind, value
            call.on_answer(kind, value)

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError), child:  # closes its pipes and waits
                pass
