"""The last step: it shows the files that a sync would write, and then syncs."""

from __future__ import annotations

from skills_manager.gui.guide.step import Choices, Step
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.text_and_tables import set_text, text_view
from skills_manager.gui.widgets import column, label, split
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.sync import diffs
from skills_manager.hub.types import Problem, shown

_LONGEST_PREVIEW = 40_000


class SyncStep(Step):
    NAME, TITLE = later("Sync"), later("This is what sync will write")
    TEXT = later("Your own text in these files is kept, and the whole sync can be undone.")

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__(session, choices)
        self.files: dict[str, diffs.Diff] = {}
        self.summary = label(role="strong", wrap=True)
        self.list, self.text = RowList(tr("Files"), self._describe), text_view(tr("Preview"))
        self.list.moved.connect(self._show_file)
        self.setLayout(column(self.summary, split(self.list, self.text, (360, 440))))

    def enter(self) -> None:
        self.summary.setText(tr("Looking…"))
        self.read(diffs.pending, self._show)

    def _show(self, pending: tuple[list[diffs.Diff], list[Problem]]) -> None:
        found, problems = pending
        self.files = {one.path: one for one in sorted(found, key=lambda one: not one.conflict)}
        self.list.show_keys(list(self.files))
        self._show_file()
        written = sum(not one.conflict for one in self.files.values())
        count = tr_count(written, "{n} file will change.", "{n} files will change.")
        self.summary.setText("\n".join([count, *(str(problem)[:200] for problem in problems[:2])]))

    def _describe(self, key: str) -> Row:
        one = self.files.get(key, diffs.Diff(key, "", ""))
        pill = (tr("Left alone"), "bad") if one.conflict else (tr("Changes"), "warning") if one.old else None
        folder, _, name = shown(key).rpartition("/")
        return Row(f"{folder.rpartition('/')[2]}/{name}", folder, pill=pill)

    def _show_file(self) -> None:
        one = self.files.get(self.list.current or "")
        text = "" if not one else one.unified(shown(one.path)) if one.old else one.new
        set_text(self.text, text[:_LONGEST_PREVIEW])

    def carry_out(self) -> None:
        self.session.sync_all()
