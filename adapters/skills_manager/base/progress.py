"""How far a long loop has come. A loop says so with `track`, and the face that runs the command shows it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator
from time import monotonic
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int], None]
"""Gets what is being done, and how many of how many items are done. The two are equal when that work has ended."""

_QUIET_SECONDS, _SECONDS_BETWEEN_REPORTS = 0.5, 0.1
_listener: Listener | None = None
_next_report = 0.0
_is_tracking = False


@contextlib.contextmanager
def shown_by(listener: Listener | None) -> Iterator[None]:
    """For a face, around one command. A quick command tells the listener only of each loop's end."""
    global _listener, _next_report
    _listener, _next_report = listener, monotonic() + _QUIET_SECONDS
    try:
        yield
    finally:
        _listener = None


def track(items: Collection[T], doing: str | Callable[[T], str]) -> Iterator[T]:
    """Yields the items, and reports how many are done. Of loops inside one another, only the outermost reports.

    Where each item takes long, as a fetch does, `doing` is a function that words it, and each is reported as it starts.
    """
    global _is_tracking
    if not _listener or _is_tracking or not items:
        yield from items
        return
    _is_tracking, total = True, len(items)
    try:
        for done, item in enumerate(items):
            if isinstance(doing, str):
                report(doing, done, total)
            else:
                _listener(doing(item), done, total)
            yield item
    finally:
        _is_tracking = False
        report("", total, total)


def report(doing: str, done: int, total: int) -> None:
    """For work that is no loop of ours, such as a download."""
    global _next_report
    if _listener and done >= total:
        _listener(doing, total, total)
    elif _listener and monotonic() >= _next_report:
        _next_report = monotonic() + _SECONDS_BETWEEN_REPORTS
        _listener(doing, done, total)
