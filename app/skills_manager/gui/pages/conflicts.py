"""The Conflicts page: each conflict with keep, adopt and overwrite, and each problem with its fix."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from skills_manager.gui import theme
from skills_manager.gui.labels import scope_name
from skills_manager.gui.pages.page import Page
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.side_by_side import SideBySide
from skills_manager.gui.widgets import (
    STRETCH,
    ShortLabel,
    button,
    column,
    empty_state,
    frame,
    label,
    row,
    split,
    tooltip,
)
from skills_manager.hub.language import later, tr
from skills_manager.hub.scopes import projects
from skills_manager.hub.sync import conflicts, diffs
from skills_manager.hub.types import Conflict, Problem, relative, shown

_CAUSES = {
    "edited": later("Edited"),
    "foreign": later("Not ours"),
    "damaged": later("Damaged"),
    "blocked": later("Blocked"),
}
_DONE = {
    "keep": later("Kept. It asks again only when its pack changes."),
    "adopt": later("The edit is in the pack now, and in the other tools."),
    "overwrite": later("Overwritten. What was there is backed up."),
}


class ConflictsPage(Page):
    PER_SCOPE = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._items: dict[str, tuple[str, Conflict | Problem, bool]] = {}
        """Each with its scope, and whether it was kept."""
        self.list = RowList(tr("Conflicts"), self._describe)
        self.list.moved.connect(self._show_current)
        self.title, self.message = ShortLabel("heading"), label(wrap=True)
        self.sides = SideBySide(tr("On disk"), tr("From the library"))
        self.keep = button(tr("Keep"), partial(self._resolve, "keep"))
        self.adopt = button(tr("Adopt into the pack"), partial(self._resolve, "adopt"), role="primary")
        self.overwrite = button(tr("Overwrite"), partial(self._resolve, "overwrite"))
        self.allow = button(tr("Allow this link"), self._allow)
        self.keep.setToolTip(tooltip(tr("Leave it as it is, until its pack changes.")))
        self.adopt.setToolTip(tooltip(tr("Take the edit into the pack, and on to the other tools.")))
        self.overwrite.setToolTip(tooltip(tr("Replace it. It is backed up, and you can undo this.")))
        detail = column(
            self.title,
            self.message,
            self.sides,
            STRETCH,
            row(STRETCH, self.allow, self.keep, self.overwrite, self.adopt),
            margins=(theme.MARGIN, 16),
            gap=12,
        )
        detail.setStretchFactor(self.sides, 1)
        self.stack = QStackedWidget()
        self.stack.addWidget(
            empty_state(
                "check",
                tr("No conflicts"),
                tr("If a delivered file is edited, sync leaves it alone and it shows up here."),
            )
        )
        self.stack.addWidget(split(frame(column(self.list, margins=(0, 8))), frame(detail), (330, 700)))
        self.setLayout(column(self.stack))

    def refresh(self) -> None:
        overview = self.session.overview
        self._items = {conflict.handle: (scope, conflict, False) for scope, conflict in overview.conflicts}
        self._items |= {str(problem): ("", problem, False) for problem in overview.all_problems}
        self._items |= {
            kept.handle: (key, kept, True) for key, scope in overview.scopes.items() for kept in scope.report.kept
        }
        self.stack.setCurrentIndex(bool(self._items))
        self.list.show_keys(list(self._items))
        self._show_current()

    def _describe(self, key: str) -> Row:
        if key not in self._items:
            return Row(key, "")
        scope, item, kept = self._items[key]
        if isinstance(item, Problem):
            return Row(
                item.pack or item.path.rpartition("/")[2] or tr("Problem"),
                item.message,
                pill=(tr("Problem"), "warning"),
            )
        pill = (tr("Kept"), "muted") if kept else (tr(_CAUSES[item.cause]), "bad")
        return Row(
            item.pack or item.path.rpartition("/")[2], shown(relative(item.path, scope)), scope_name(scope), pill
        )

    @property
    def _current(self) -> tuple[str, Conflict | Problem, bool] | None:
        return self._items.get(self.list.current or "")

    def _show_current(self) -> None:
        if not self._current:
            return
        _, item, kept = self._current
        conflict = item if isinstance(item, Conflict) else None
        self.title.setText(shown(item.path) + (f":{item.line}" if item.line else ""))
        self.message.setText(item.message + ("" if isinstance(item, Conflict) else f"\n\n{item.fix}"))
        self.sides.setVisible(bool(conflict and conflict.theirs is not None))
        self.keep.setVisible(bool(conflict and not kept))
        self.overwrite.setVisible(bool(conflict and conflict.cause != "blocked"))
        self.adopt.setVisible(
            bool(conflict and conflict.cause in ("edited", "foreign") and conflict.theirs is not None)
        )
        self.allow.setVisible(bool(conflict and conflict.link))
        if conflict:
            diff = diffs.of_conflict(conflict)
            self.sides.show_texts(diff.old, diff.new)

    def _resolve(self, way: conflicts.Way) -> None:
        def done(result: conflicts.Resolved) -> None:
            failure = "\n".join(problem.message.partition("\n")[0] for problem in result.problems)
            self.session.said.emit(failure or tr(_DONE[way]), bool(failure), result.report.run)

        if self._current and isinstance(conflict := self._current[1], Conflict):
            self.session.change(
                partial(conflicts.resolve, conflict.handle, way, scope_id=self._current[0], seen=conflict), done
            )

    def _allow(self) -> None:
        if self._current:
            self.session.do(
                partial(projects.allow_links, self._current[0]), tr("Sync may now write through this project's links.")
            )
