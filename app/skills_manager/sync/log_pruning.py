"""Drops old runs from the audit log."""

from __future__ import annotations

import time

from skills_manager.sync import facts
from skills_manager.sync.state import State

KEPT_DAYS = 90
KEPT_RUNS = 200
"""The newest runs stay whatever their age, so neither a long absence nor a wrong clock empties the log."""
_SLACK_DAYS = 10
"""The log is rewritten only once this many days of runs are due, and not by every run."""


def prune(state: State) -> None:
    """Call it between runs, and not during the emergency stop: `resume` reads all runs since that began."""
    audit = state.audit
    first_kept = audit.head().id - KEPT_RUNS + 1
    oldest = next(audit.starts(), None) if first_kept > 1 else None  # a first sync's entry can be megabytes long
    if not oldest or oldest.id >= first_kept or oldest.time >= _days_ago(KEPT_DAYS + _SLACK_DAYS):
        return
    since = _days_ago(KEPT_DAYS)
    if first := next((start for start in audit.starts() if start.id >= first_kept or start.time >= since), None):
        # Both beginnings are noted before the cut, so that the log verifies wherever this is interrupted.
        before = [oldest.previous] if oldest.previous in state.get(facts.LOG_BEGINS_AFTER) else []
        state.put(facts.LOG_BEGINS_AFTER, (*before, first.previous))
        state.commit()
        state.refresh_spare()
        audit.drop_before(first)


def _days_ago(days: int) -> str:
    """As the log writes a time."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86400))
