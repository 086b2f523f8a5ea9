"""What the palette lists and a shortcut runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from skills_manager.gui.labels import scope_name
from skills_manager.gui.session import Session
from skills_manager.hub.language import tr
from skills_manager.hub.types import USER, shown
from skills_manager.hub.views import PackView


class Command(NamedTuple):
    title: str
    kind: str
    run: Callable[[], object]
    text: str = ""
    keys: str = ""


def from_overview(
    session: Session,
    open_scope: Callable[[str], object],
    open_set: Callable[[str], object],
    open_pack: Callable[[PackView], object],
) -> list[Command]:
    """Stop or resume, and a command to go to each project, set and pack."""
    overview, pack = session.overview, tr("Pack")
    stop = (tr("Resume all skills"), session.resume) if overview.stopped else (tr("Stop all skills"), session.stop)
    own = [view for scope in overview.scopes.values() for view in scope.own_packs]
    return [
        Command(stop[0], tr("Action"), stop[1]),
        *(
            Command(scope_name(key), tr("Project"), partial(open_scope, key), "" if key == USER else shown(key))
            for key in overview.scopes
        ),
        *(Command(one.label, tr("Set"), partial(open_set, key)) for key, one in overview.sets.items()),
        *(
            Command(view.info.name, pack, partial(open_pack, view), f"{view.info.id} · {view.info.summary}")
            for view in (*overview.packs, *own)
        ),
    ]
