"""Asks which project to add: one that the tools have worked in, or else any folder."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from skills_manager.gui import dialogs
from skills_manager.gui.labels import scope_name
from skills_manager.gui.session import Session
from skills_manager.gui.widgets import action
from skills_manager.hub.language import tr
from skills_manager.hub.setup import recent_projects
from skills_manager.hub.types import shown


def ask(below: QWidget, session: Session, chosen: Callable[[str], object]) -> None:
    ask_folder = partial(dialogs.choose_path, below.window(), tr("Add a project"), chosen)

    def offer(recent: list[str]) -> None:
        new = [folder for folder in recent if folder not in session.overview.scopes]
        if not new:
            ask_folder()
            return
        menu = QMenu(below)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName(tr("Add a project"))
        action(menu, tr("Recent in your tools"), None)
        offered = [action(menu, f"{scope_name(one)} · {shown(one)}", partial(chosen, one)) for one in new]
        menu.addSeparator()
        action(menu, tr("Choose a folder…"), ask_folder)
        menu.popup(below.mapToGlobal(below.rect().bottomLeft()))
        menu.setActiveAction(offered[0])

    session.read(recent_projects.find, offer, lambda _: ask_folder())
