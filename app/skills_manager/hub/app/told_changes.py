"""Making a change for the app, and finding out what to tell the user of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from skills_manager.hub.sync import activity, syncing
from skills_manager.hub.views import Report

T = TypeVar("T")


class Told(NamedTuple, Generic[T]):
    result: T
    text: str
    """What changed, or '' if nothing did."""
    run: int
    """The run that an undo takes back, or 0."""
    report: Report


def make(change: Callable[[], T], *, deliver: bool = False) -> Told[T]:
    """With `deliver`, the watcher's sync follows at once, so that the text can name the tools that got it."""
    before = activity.last_run_id()
    result = change()
    report = syncing.follow() if deliver else Report()
    if made := activity.change_after(before):
        return Told(result, made.text, made.run.id if made.run.can_be_undone else 0, report)
    return Told(result, "", 0, report)
