"""What Edit does: it opens the app's editor, or for a pack in place, the file in the user's own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from skills_manager.gui.editor.window import open_editor
from skills_manager.gui.session import Session
from skills_manager.hub.app import own_files


def edit_pack(
    parent: QWidget, session: Session, pack_id: str, scope_id: str, closed: Callable[[], object] | None = None
) -> None:
    view = next((one for one in session.overview.packs_in(scope_id) if one.info.id == pack_id), None)
    if view and view.in_place:
        session.read(partial(own_files.open_in_editor, view.path), None)
    else:
        open_editor(parent, session, pack_id, scope_id, closed)
