"""Secrets that are typed into the editor. A reference takes their place in all that is written."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

from skills_manager.adapters.kinds import variables
from skills_manager.adapters.kinds.secret_values import Caution, Hider
from skills_manager.adapters.pack import SERVER
from skills_manager.base.language import tr
from skills_manager.base.problem import UsageProblem
from skills_manager.hub.workspace import Workspace
from skills_manager.kinds.mcp.delivery import kept_for, server_of
from skills_manager.library.catalog import Stored
from skills_manager.library.kind_fields import (
    LOCAL,
    LOCAL_KEYS,
    REMOTE_KEYS,
    Values,
    as_rows,
    as_words,
    from_rows,
    from_words,
)

_UNNAMED = "SECRET"
"""A value that is typed before its name may well be one."""
State = Literal["kept", "typed", "left behind", "not kept"]
"""A value is left behind when the server has another program or host than the one that it was kept for."""


class Hidden(NamedTuple):
    values: Values
    secrets: dict[str, str]
    """By the names of their references."""


def hidden(saved: Values, typed: Values, folder: str, *, only_if_sure: bool = False) -> Hidden:
    """Only what differs from `saved` is judged, so that an edit never hides what the user has left alone."""
    used, unused = (LOCAL_KEYS, REMOTE_KEYS) if typed.get("connection") == LOCAL else (REMOTE_KEYS, LOCAL_KEYS)
    caution = Caution.SURE if only_if_sure or "hooks" in typed else Caution.LIKELY
    hider = Hider(os.path.basename(folder), caution, taken=variables.names_in([typed.get(key, "") for key in used]))
    values = dict(typed)
    for key in (*used, *unused, "hooks"):
        if key in typed and typed[key] != saved.get(key):
            values[key] = _hide(hider, key, typed[key], saved.get(key, ""))
    return Hidden(values, hider.found)


def _hide(hider: Hider, key: str, text: str, saved: str) -> str:
    if key == "args":
        try:
            words = as_words(text)
        except UsageProblem:  # a quotation that is still being typed
            words = text.replace('"', " ").replace("'", " ").split()
        known = set(as_words(saved))
        safe = [old if old in known else new for old, new in zip(words, hider.arguments(words), strict=True)]
        return text if safe == words else from_words(safe)
    if key == "hooks":
        return from_rows([[*row[:2], hider.text(row[2]), *row[3:]] for row in as_rows(text, key)])
    if key in ("env", "headers"):
        hide, rows = hider.variable if key == "env" else hider.header, as_rows(saved, key)
        return from_rows(
            [
                [name, value] if [name, value] in rows else [hider.text(name), hide(name.strip() or _UNNAMED, value)]
                for name, value in as_rows(text, key)
            ]
        )
    return hider.text(text)


def to_save(stored: Stored, saved: Values, typed: Values) -> Hidden:
    """Only a server in the library can have its secrets kept. Any other pack refuses them."""
    if typed.get("connection") == LOCAL:
        as_words(typed["args"])  # refuses an open quotation, which hiding would drop
    found = hidden(saved, typed, stored.folder, only_if_sure=not stored.in_library)
    if found.secrets and (not stored.in_library or stored.info.kind != SERVER):
        key = next(key for key in typed if typed[key] != found.values[key])
        raise UsageProblem(
            tr("`{key}` holds what looks like a secret, and a pack is copied and shared.", key=key),
            fix=tr("Write `{text}` in its place, and set that variable.", text=f"${{{next(iter(found.secrets))}}}"),
            key=key,
        )
    return found


def states(workspace: Workspace, stored: Stored, edited: Stored, typed: dict[str, str]) -> dict[str, State]:
    """What this machine has for each variable that the edited server names."""
    if stored.info.kind != SERVER or not stored.in_library:
        return {}
    old, new = server_of(stored.pack), server_of(edited.pack)
    before = kept_for(workspace.secrets, stored.info.id, old)
    kept = before if old.destination == new.destination else workspace.secrets.of(stored.info.id, new.destination)
    names = (one["name"] for one in variables.references([new.launch, new.for_tool]) if one[0] != variables.PACK_FOLDER)
    return {
        name: "typed" if name in typed else "kept" if name in kept else "left behind" if name in before else "not kept"
        for name in names
        if name and name not in variables.EDITOR_NAMES
    }


def keep(workspace: Workspace, stored: Stored, edited: Stored, typed: dict[str, str]) -> None:
    used = states(workspace, stored, edited, typed)
    if values := {name: value for name, value in typed.items() if name in used}:
        destination = server_of(edited.pack).destination
        old = workspace.secrets.of(stored.info.id, destination)
        workspace.secrets.keep(stored.info.id, destination, values, replacing=[old[key] for key in values.keys() & old])
