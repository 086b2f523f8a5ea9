"""Files and folders dropped on the window are imported, or added as projects."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from skills_manager.gui import dialogs
from skills_manager.gui.layouts import STRETCH, row
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import button, label
from skills_manager.hub.language import tr
from skills_manager.hub.setup import dropped_files
from skills_manager.hub.setup.dropped_files import Dropped
from skills_manager.hub.types import shown


def take(
    parent: QWidget,
    session: Session,
    paths: list[str],
    add_project: Callable[[str], object],
    import_from: Callable[..., object],
) -> None:
    def act(dropped: Dropped) -> None:
        if dropped.unclear:
            _ask(parent, dropped, act)
            return
        for folder in dropped.projects:
            add_project(folder)
        if dropped.imports:
            import_from(*dropped.imports)

    session.read(partial(dropped_files.sort_out, paths), act)


def _ask(parent: QWidget, dropped: Dropped, decided: Callable[[Dropped], object]) -> None:
    """For folders that could be either."""

    def answered(imports: list[str], projects: list[str]) -> None:
        dialog.close()
        decided(Dropped(dropped.imports + imports, dropped.projects + projects, []))

    choices = row(
        button(tr("Import its skills"), partial(answered, dropped.unclear, []), icon="import"),
        button(tr("Add it as a project"), partial(answered, [], dropped.unclear), icon="folder"),
        STRETCH,
    )
    names = label("\n".join(map(shown, dropped.unclear[:8])), "muted", wrap=True)
    dialog = dialogs.Dialog(parent, tr("Skills to import, or a project?"), [names, choices])
    dialog.open()
