"""The Health page's first tab: what to do on the left, and what it all costs on the right."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from skills_manager.gui.charts import SkillBars, ToolBars
from skills_manager.gui.layouts import STRETCH, Item, column, frame, row, scrolled
from skills_manager.gui.pages.health_cards import AdviceCard, Card, CardList, Remedy
from skills_manager.gui.widgets import label
from skills_manager.hub.health.reports import Advice, Overview, SkillRow
from skills_manager.hub.language import tr

_MOST_CHANGES = 6


class Pointer(NamedTuple):
    """A card that stands for what another tab or page has in full."""

    title: str
    text: str
    button: str


class OverviewTab(QWidget):
    def __init__(self, follow: Callable[[Advice, list[str]], object]) -> None:
        super().__init__()
        self._follow = follow
        self._rows: dict[str, SkillRow] = {}
        self._remedies: dict[Pointer, Callable[[], object]] = {}
        self.headline = label(tr("Looking…"), "title", wrap=True)
        self.advice, self.optional = CardList(self._advice_card), CardList(self._advice_card)
        self.pointers = CardList(self._pointer_card)
        self.tools, self.skills = ToolBars(), SkillBars()
        self.unused, self.notes = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.changes = label(role="muted", wrap=True)
        unit = label(tr("tokens a conversation"), "muted")
        self._panels = (
            _panel(label(tr("Tokens in every conversation"), "strong"), self.tools),
            _panel(row(label(tr("Costliest skills"), "strong"), unit, STRETCH), self.unused, self.skills),
            _panel(label(tr("Since you last looked"), "strong"), self.changes),
            _panel(label(tr("Good to know"), "strong"), self.notes),
        )
        left = column(self.headline, self.advice, self.optional, self.pointers, STRETCH, gap=12)
        both = row(left, column(*self._panels, STRETCH, gap=12), margins=(0, 16), gap=16)
        both.setStretch(0, 15)
        both.setStretch(1, 13)
        self.setLayout(column(scrolled(both)))
        self.clear()

    def clear(self) -> None:
        """The buttons of another scope's advice must not act on this one."""
        for cards in (self.advice, self.pointers, self.optional):
            cards.show_items([])
        for panel in self._panels:
            panel.hide()
        self.headline.setText(tr("Looking…"))

    def show_overview(self, found: Overview, changes: Sequence[str]) -> None:
        self._rows = {one.name: one for one in found.rows}
        self.advice.show_items(found.advice)
        self.optional.show_items(found.optional_advice)
        self.tools.show_costs([bar.start for bar in found.tools], found.rows)
        self.skills.show_rows(found.rows)
        self.unused.setText(_unused(found))
        self.changes.setText("\n".join(changes[:_MOST_CHANGES]))
        self.notes.setText("\n".join(found.notes))
        for panel, content in zip(self._panels, (found.tools, self.skills.rows, changes, found.notes), strict=True):
            panel.setVisible(bool(content))
        self._show_saving()

    def show_pointers(self, pointers: Sequence[tuple[str, str, Remedy]]) -> None:
        self._remedies = {Pointer(title, text, name): act for title, text, (name, act) in pointers}
        self.pointers.show_items(list(self._remedies))

    def _pointer_card(self, one: Pointer) -> Card:
        return Card(one.title, one.text, (one.button, lambda: self._remedies[one]()))

    def _advice_card(self, advice: Advice) -> Card:
        card = AdviceCard(advice, self._rows, lambda names: self._follow(advice, names))
        card.ticks_changed.connect(self._show_saving)
        return card

    def _show_saving(self) -> None:
        """A skill that is ticked twice saves once."""
        cards = [card for card in (*self.advice.cards, *self.optional.cards) if isinstance(card, AdviceCard)]
        ticked = sorted((choice for card in cards for choice in card.ticked), key=lambda choice: choice.saves)
        if saves := sum({choice.name: choice.saves for choice in ticked}.values()):
            self.headline.setText(tr("You could save up to {n} tokens in each conversation", n=f"{saves:,}"))
        else:
            self.headline.setText(tr("Tick skills to see what you could save") if cards else tr("No tokens to save"))


def _panel(*items: Item) -> QWidget:
    return frame(column(*items, margins=(15, 12)), "outlined")


def _unused(found: Overview) -> str:
    known = [one for one in found.rows if one.uses is not None]
    if not (known and found.period):
        return tr("No logs show which skills are used.")
    return tr(
        "Not used since {start}: {n} of {total} skills ({share}).",
        start=found.period[0][:10],
        n=f"{sum(not one.uses for one in known):,}",
        total=f"{len(known):,}",
        share=f"{found.never_used_share:.0%}",
    )
