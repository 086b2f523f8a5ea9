"""The base class of the window's pages."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from skills_manager.gui.session import Session
from skills_manager.hub.types import USER
from skills_manager.hub.views import ScopeReport, ScopeView


class Page(QFrame):
    PER_SCOPE = True
    """Whether it shows the scope chosen in the header or the sidebar."""
    page_wanted = Signal(str)
    """Asks the window to open another page."""
    pack_wanted = Signal(str, str)
    """Asks the window to show a pack: its scope and id."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("page")
        self.session = session
        self.scope_id = USER

    @property
    def scope(self) -> ScopeView:
        return self.session.overview.scopes.get(self.scope_id) or ScopeView(ScopeReport(self.scope_id))

    def entered(self) -> None:
        """The user came by a click or a shortcut, not in passing with the arrow keys. The page may take the focus."""

    def refresh(self) -> None:
        """Show the session's overview. Only the page in front is asked to."""
        raise NotImplementedError
