"""The bar that shows for as long as the emergency stop is on."""

from __future__ import annotations

from PySide6.QtWidgets import QFrame

from skills_manager.gui import theme
from skills_manager.gui.labels import some
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import button, label, row
from skills_manager.hub.language import tr
from skills_manager.hub.sync import emergency_stop
from skills_manager.hub.types import shown
from skills_manager.hub.views import Overview


class StopBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("banner")
        self.setProperty("tone", "warning")
        self.text, self.resume = label(wrap=True), button(tr("Resume"), session.resume)
        line = row(self.text, self.resume, margins=(theme.MARGIN, 8), gap=12)
        line.setStretchFactor(self.text, 1)
        self.setLayout(line)
        self.hide()
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.setVisible(self.session.overview.stopped)
        if self.session.overview.stopped:
            self.session.read(emergency_stop.tracked_changes, self._show)

    def _show(self, tracked: list[str]) -> None:
        if edited := _edited_files(self.session.overview):
            text = tr("Skills are stopped, but tools can still read these edited files: {files}", files=_listed(edited))
        else:
            text = tr("All skills are stopped. Tools get only the core packs.")
        if hooks := _hooks_left_on(self.session.overview):
            text += " " + tr("The stop leaves hooks, which are often guards: {packs}.", packs=some(hooks))
        if tracked:
            warning = tr("Don't commit these files that git tracks as they are now: {files}", files=_listed(tracked))
            text += f"\n{warning}"
        self.text.setText(text)


def _hooks_left_on(overview: Overview) -> list[str]:
    hooks = (
        view.info.id
        for scope_id, scope in overview.scopes.items()
        for view in overview.packs_in(scope_id)
        if view.info.kind == "hook" and view.info.id in scope.on and view.info.id not in scope.withdrawn
    )
    return list(dict.fromkeys(hooks))


def _edited_files(overview: Overview) -> list[str]:
    """Those that the stop left in place. They come from the overview, so a stop made by `skm stop` counts too."""
    paths = []
    for scope_id, scope in overview.scopes.items():
        core = scope.on.keys() - scope.withdrawn.keys()
        stopped = {view.info.id for view in overview.packs_in(scope_id)} - core
        paths += [one.path for one in (*scope.report.conflicts, *scope.report.kept) if one.pack in stopped]
    return list(dict.fromkeys(paths))


def _listed(paths: list[str]) -> str:
    return some(list(map(shown, paths)), 4)
