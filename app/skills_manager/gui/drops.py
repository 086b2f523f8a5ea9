"""What is dropped on the window is imported, or added as a project."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from skills_manager.gui import dialogs
from skills_manager.gui.widgets import STRETCH, button, label, row
from skills_manager.hub.language import tr
from skills_manager.hub.setup import dropped_files
from skills_manager.hub.types import shown

if TYPE_CHECKING:
    from skills_manager.gui.window import Window


def take(window: Window, paths: list[str]) -> None:
    window.session.read(partial(dropped_files.sort_out, paths), partial(_act, window))


def _act(window: Window, dropped: dropped_files.Dropped) -> None:
    def answered(imports: list[str], projects: list[str]) -> None:
        dialog.close()
        _act(window, dropped_files.Dropped(dropped.imports + imports, dropped.projects + projects, []))

    if dropped.unclear:
        choices = row(
            button(tr("Import its skills"), partial(answered, dropped.unclear, []), icon="import"),
            button(tr("Add it as a project"), partial(answered, [], dropped.unclear), icon="folder"),
            STRETCH,
        )
        names = label("\n".join(map(shown, dropped.unclear[:8])), "muted", wrap=True)
        dialog = dialogs.Dialog(window, tr("Skills to import, or a project?"), [names, choices])
        dialog.open()
        return
    for folder in dropped.projects:
        window.add_project(folder)
    if dropped.imports:
        window.import_from(*dropped.imports)
