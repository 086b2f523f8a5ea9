"""All that the window can be told to do. The shortcuts and the palette are both made from this."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QApplication

from skills_manager.gui.wording import scope_name
from skills_manager.hub.language import tr
from skills_manager.hub.types import USER, shown

if TYPE_CHECKING:
    from skills_manager.gui.window import Window


class Command(NamedTuple):
    title: str
    kind: str
    run: Callable[[], object]
    text: str = ""
    keys: str = ""


def fixed(window: Window) -> list[Command]:
    session = window.session
    pages = [
        Command(tr(title), tr("Page"), partial(window.open_page, key), keys=f"Ctrl+{number}")
        for number, (key, (_, title)) in enumerate(window.pages.items(), 1)
    ]
    actions = (
        (tr("Sync all"), session.sync_all, "Ctrl+R"),
        (tr("Search packs"), window.find_pack, "Ctrl+F"),
        (tr("New pack"), window.ask_pack, "Ctrl+N"),
        (tr("Edit the pack"), window.edit_pack, "Ctrl+E"),
        (tr("Import"), window.import_from, "Ctrl+I"),
        (tr("Add a project"), window.ask_project, "Ctrl+O"),
        (tr("New set"), window.ask_set, "Ctrl+Shift+N"),
        (tr("Undo the last change"), session.undo, "Ctrl+Z"),
        (tr("Look for changes"), session.refresh, "F5"),
        (tr("Getting started"), window.open_guide, "F1"),
        (tr("Change the settings"), partial(window.open_page, "settings"), "Ctrl+,"),
        (tr("Close the window"), window.close, "Ctrl+W"),
        (tr("Quit"), QApplication.quit, "Ctrl+Q"),
    )
    return pages + [Command(title, tr("Action"), run, keys=keys) for title, run, keys in actions]


def present(window: Window) -> list[Command]:
    """Those that follow from what there is now."""
    session, overview, pack = window.session, window.session.overview, tr("Pack")
    stop = (tr("Resume all skills"), session.resume) if overview.stopped else (tr("Stop all skills"), session.stop)
    own = [view for scope in overview.scopes.values() for view in scope.own_packs]
    return [
        Command(stop[0], tr("Action"), stop[1]),
        *(
            Command(scope_name(key), tr("Project"), partial(window.open_scope, key), "" if key == USER else shown(key))
            for key in overview.scopes
        ),
        *(Command(one.label, tr("Set"), partial(window.open_set, key)) for key, one in overview.sets.items()),
        *(
            Command(view.info.name, pack, partial(window.open_pack, view), f"{view.info.id} · {view.info.summary}")
            for view in (*overview.packs, *own)
        ),
    ]
