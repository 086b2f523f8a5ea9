"""Claiming the hooks, MCP entries and login file of state format 1, which kept no record of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from msgspec import structs

from skills_manager.adapters.documents.addresses import Element
from skills_manager.base.boundary import Boundary
from skills_manager.base.paths import USER, Paths, real
from skills_manager.delivery.built_ins.connections import CHOSEN, OWNERS, Connection, Connections
from skills_manager.settings.toolbox import Toolbox
from skills_manager.sync.facts import Fact
from skills_manager.sync.ledger_keys import container_key
from skills_manager.sync.state import State

CLAIMED = Fact("claimed format 1", bool, False)
ACTIONS = ("hook install", "hook uninstall", "mcp install", "mcp uninstall", "autostart", "uninstall")
"""The runs that wrote or removed them."""
_HOOK_LACKED = Fact("hook lacked", int, 2)
"""By settings file: how many levels our hook had to create, of the event's list, `hooks` and the file itself."""


def claim_all(state: State, toolbox: Toolbox, paths: Paths, projects: Iterable[str]) -> None:
    """Records the connections found on disk.

    In a project it takes only files that this machine wrote, since an entry may also have come with the clone.
    """
    runs = (run for run in state.audit.runs() if run.action in ACTIONS)
    written = {step.path for run in runs for step in run.steps}
    claim(state, Connections(toolbox, paths, USER), None)
    for project in projects:
        claim(state, Connections(toolbox, paths, project), written)
    state.put(CLAIMED, True)


def claim(state: State, connections: Connections, files: Collection[str] | None) -> None:
    """Makes the record match the disk, for these files or for all."""
    boundary = Boundary("" if connections.is_user else connections.scope)
    for one in (one for owner in OWNERS for one in connections.possible(owner)):
        if (files is not None and real(one.path) not in files) or not boundary.lets(one.path):
            continue
        recorded = state.get(CHOSEN, one.key)
        if connections.on_disk(one) is None:
            if recorded and recorded.path == one.path and files is not None:
                state.put(CHOSEN, None, one.key)
        elif not recorded:
            state.put(CHOSEN, structs.replace(one, program=()), one.key)
            _keep_what_was_there(state, connections, one)


def _keep_what_was_there(state: State, connections: Connections, one: Connection) -> None:
    """Marks the objects and lists that the file had before our hook, so that removing the hook leaves them."""
    if isinstance(address := connections.address(one), Element):
        above = [(), address.pointer[:1], address.pointer[:2]]
        for pointer in above[: len(above) - state.get(_HOOK_LACKED, one.path)]:
            state.mark_empty(container_key(real(one.path), pointer))
