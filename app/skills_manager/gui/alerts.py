"""When the user has to act: once for each new conflict or problem."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from skills_manager.gui.session import Session
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.views import Overview


def _troubles(overview: Overview) -> set[tuple[str, str]]:
    """With no line numbers, which move as the user edits."""
    conflicts = {(conflict.handle, conflict.cause) for _, conflict in overview.conflicts}
    return conflicts | {(problem.path or problem.pack, problem.message) for problem in overview.all_problems}


class Alerts(QObject):
    raised = Signal(str, bool)
    """A text of ours alone, since desktops read markup in it, and whether the Conflicts page has the details."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._known = session, _troubles(session.overview)
        self._failures: set[str] = set()
        self._failed = False
        session.busy_changed.connect(self._look)
        session.said.connect(self._hear)
        session.noticed.connect(self._note_failure)

    def _hear(self, text: str, needs_attention: bool, run: int) -> None:
        """A failure that leaves no trace in the overview. A sync's summary only repeats what is known."""
        if needs_attention and text not in self._failures and not (self._session.syncing and self._known):
            self._failures.add(text)
            self._note_failure()

    def _note_failure(self) -> None:
        self._failed = True
        self._look()

    def _look(self) -> None:
        if self._session.busy:
            return
        now = _troubles(self._session.overview)
        if new := now - self._known:
            self.raised.emit(
                tr_count(len(new), "{n} new conflict or problem needs you.", "{n} new conflicts or problems need you."),
                True,
            )
        elif self._failed:
            self.raised.emit(tr("Something needs your attention."), False)
        self._known, self._failed = now, False
