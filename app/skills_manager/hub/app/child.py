"""The process that makes the app's calls. Each comes pickled on stdin, and its answer goes pickled to stdout."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import signal
import traceback
from typing import BinaryIO

from skills_manager.base import language
from skills_manager.base.problem import Problem
from skills_manager.base.progress import shown_by

_answers: BinaryIO


def _send(message: bytes) -> None:
    with contextlib.suppress(OSError):  # the app is gone, which is no reason to leave a run half done
        _answers.write(message)
        _answers.flush()


def _send_progress(doing: str, done: int, total: int) -> None:
    _send(pickle.dumps(("progress", done * 100 // max(total, 1))))


def load_the_hub() -> None:
    """Imports what the app's first call needs, while the app is busy with imports of its own."""
    import skills_manager.hub.app.overview  # noqa: F401


def _answer(call: bytes) -> bytes:
    try:
        return pickle.dumps(("result", pickle.loads(call)()))
    except Problem as problem:
        return pickle.dumps(("problem", problem))
    except Exception as error:
        return pickle.dumps(("error", (repr(error), traceback.format_exc())))


def serve() -> None:
    """Ends when the app closes the pipe."""
    global _answers
    calls, _answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nowhere = os.open(os.devnull, os.O_RDWR)
    for handle in (0, 1):  # git, an editor or a plug-in that we start must not get at the pipes
        os.dup2(nowhere, handle)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the app too, which waits for this call
    gc.set_threshold(20_000, 10, 100)  # the hub makes next to no cycles
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            chosen, call = pickle.load(calls)
            language.use(chosen)
            with shown_by(_send_progress):
                _send(_answer(call))
