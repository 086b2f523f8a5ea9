"""Exporting a set as a plugin, from the set's menu."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from skills_manager.gui import dialogs, leaving
from skills_manager.gui.session import Session
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.sources import exporting
from skills_manager.hub.types import Problem, shown


def ask(parent: QWidget, session: Session, set_id: str) -> None:
    def done(folder: str, result: tuple[list[str], list[Problem]]) -> None:
        packs, notes = tr_count(len(result[0]), "{n} pack", "{n} packs"), result[1]
        said = tr("Exported {packs} as a plugin, with its marketplace, to {folder}.", packs=packs, folder=shown(folder))
        session.tell(said, notes)

    def export(folder: str) -> None:
        work = partial(exporting.export_plugin, set_id, folder)
        write = partial(session.change, work, partial(done, folder))
        leaving.ask_first(parent, session, partial(exporting.unseen_in_plugin, set_id), write)

    dialogs.choose_path(parent, tr("Export as a plugin…"), export)
