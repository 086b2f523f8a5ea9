"""A pack that is made in the app: on from the start, and off again if nobody writes it."""

from __future__ import annotations

from skills_manager.hub.scopes import toggles
from skills_manager.hub.views import PackView
from skills_manager.hub.workspace import Workspace


def switch_off_if_unwritten(made: PackView, scope_id: str) -> bool:
    """So that no agent is left with a placeholder. Returns whether the pack was still one."""
    with Workspace.reading() as workspace:
        stored = workspace.library.packs.get(made.info.id)
        is_unwritten = bool(stored and stored.info.digest == made.info.digest)
    if is_unwritten:
        toggles.switch_packs(scope_id, [made.info.id], False)
    return is_unwritten
