"""Two skills that do the same job: their card, and the dialog that compares them and keeps one."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QPushButton

from skills_manager.gui import dialogs
from skills_manager.gui.charts import tokens_text, uses_text
from skills_manager.gui.layouts import column, row
from skills_manager.gui.pages.health_cards import Card
from skills_manager.gui.pages.health_tables import layer
from skills_manager.gui.pages.page import Page
from skills_manager.gui.side_by_side import SideBySide
from skills_manager.gui.widgets import ShortLabel, button, label
from skills_manager.hub.health import duplicates
from skills_manager.hub.health.duplicates import Pair, Side
from skills_manager.hub.language import tr
from skills_manager.hub.packs.keeping_one import KeptOne
from skills_manager.hub.types import shown


def names(pair: Pair) -> str:
    return tr("{first} and {second}", first=pair.first.row.name, second=pair.second.row.name)


def card(page: Page, pair: Pair) -> Card:
    return Card(names(pair), pair.reason, (tr("Compare"), partial(compare, page, pair)))


def compare(page: Page, pair: Pair) -> None:
    scope_id = page.scope_id
    page.session.read(partial(duplicates.texts, pair, scope_id), partial(Comparison, page, pair, scope_id))


class Comparison(dialogs.Dialog):
    def __init__(self, page: Page, pair: Pair, scope_id: str, texts: list[str]) -> None:
        sides = SideBySide(pair.first.row.name, pair.second.row.name)
        what = tr("The one that you keep takes over the other's switches and sets. The other goes to the trash.")
        choices = row()
        super().__init__(page, tr("Keep one"), [label(f"{pair.reason} {what}", wrap=True), sides, choices], width=760)
        self._session, self._scope_id = page.session, scope_id
        self.sides, self.keep = sides, list[QPushButton]()
        for kept, dropped in ((pair.first, pair.second), (pair.second, pair.first)):
            self.keep.append(keep := button(tr("Keep {name}", name=kept.row.name), partial(self._keep, kept, dropped)))
            keep.setAutoDefault(False)
            keep.setEnabled(kept.can_replace(dropped))
            place = ShortLabel("muted", shown(kept.row.folders[0]) if kept.row.folders else "")
            choices.addLayout(column(label(_facts(kept, dropped), "muted", wrap=True), place, keep, gap=4), 1)
        sides.setMinimumHeight(300)
        sides.show_texts(*texts)
        self.resize(960, 580)
        self.open()

    def _keep(self, kept: Side, dropped: Side) -> None:
        session = self._session

        def done(result: KeptOne) -> None:
            text = tr("Kept {kept}. {dropped} is in the trash.", kept=kept.row.name, dropped=dropped.row.name)
            session.tell(text, result.problems[:3], result.run)

        session.change(partial(duplicates.keep, kept, dropped, self._scope_id), done)
        self.accept()


def _facts(side: Side, other: Side) -> str:
    facts = [layer(side.row.layer), tokens_text(side.row.listing), uses_text(side.row.uses)]
    if other.row.layer == "plugin":
        facts.append(tr("the other comes with a plugin, and can't be removed alone"))
    elif not side.can_replace(other):
        facts.append(tr("not managed here, so it can't take over switches"))
    return " · ".join(facts)
