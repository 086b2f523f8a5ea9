"""Which of the user's runs caused a sync that they did not ask for. One undo takes both back."""

from __future__ import annotations

from collections.abc import Set

from skills_manager.sync import facts
from skills_manager.sync.records import Run
from skills_manager.sync.state import State

_SYNCS = ("sync", "watch")


def cause_of(sync: Run, state: State, edited: Set[str]) -> int:
    """The newest run that explains the sync, of those that nothing has delivered yet. 0 if there is none.

    `edited` are the packs that have changed since the last sync, whether by a run or in another program.
    """
    watched = state.get(facts.WATCHED_UP_TO)
    for run in state.audit.runs():
        if run.id <= watched or (run.action in _SYNCS and not run.follows):
            break
        if run.can_be_undone and not run.follows and _explains(run, set(sync.packs), edited):
            return run.id
    return 0


def _explains(run: Run, synced: set[str], edited: Set[str]) -> bool:
    saved = {part.pack for step in run.steps for part in step.parts if not part.key}
    edited_by_hand = edited - saved
    if not synced:  # only the lock file, or the like
        return not edited_by_hand
    concerns_any_pack = run.undoes or not run.packs or any(toggle.tool for toggle in run.toggles)
    return bool((synced if concerns_any_pack else synced.intersection(run.packs)) - edited_by_hand)
