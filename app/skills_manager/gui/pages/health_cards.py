"""The cards of the Health page: a finding with its button, and advice with its checklist."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLayout, QWidget

from skills_manager.gui.charts import tokens_text, uses_text
from skills_manager.gui.layouts import STRETCH, column, row, tab_in_layout_order
from skills_manager.gui.pages import health_wording as wording
from skills_manager.gui.widgets import ShortLabel, button, label, literal, tooltip
from skills_manager.hub.health.advice import Choice
from skills_manager.hub.health.reports import Advice, SkillRow
from skills_manager.hub.language import tr

T = TypeVar("T")
Remedy = tuple[str, Callable[[], object]]
"""A button's text, and what it does."""
_FIRST_CHOICES, _CARDS_AT_ONCE, _LONGEST_NAME = 4, 30, 40


class Card(QFrame):
    def __init__(self, title: str, text: str, remedy: Remedy | None = None) -> None:
        super().__init__()
        self.setObjectName("outlined")
        self.title, self.text = label(title, "strong", wrap=True), label(text, "muted", wrap=True)
        self.button = button(*remedy) if remedy else button("")
        self.button.setAccessibleDescription(title)
        head = row(column(self.title, self.text, gap=2), self.button, gap=16)
        head.setStretch(0, 1)
        self.body = column(head, margins=(15, 12), gap=6)
        self.setLayout(self.body)
        self.text.setVisible(bool(text))
        self.button.setVisible(bool(remedy))


class AdviceCard(Card):
    ticks_changed = Signal()

    def __init__(self, advice: Advice, rows: Mapping[str, SkillRow], follow: Callable[[list[str]], object]) -> None:
        is_a_risk = advice.action == "quarantine" and any(
            rows[name].risk == "critical" for name in advice.names if name in rows
        )
        title = wording.advice_title(advice, is_a_risk=is_a_risk)
        super().__init__(title, title, (title, lambda: follow([one.name for one in self.ticked])))
        self.advice, self._rows, self._is_a_risk = advice, rows, is_a_risk
        self._ticks = {choice.name for choice in advice.choices if choice.ticked}
        self.boxes: dict[str, QCheckBox] = {}
        self._lines = column(gap=5)
        self.more = button(tr("Show all {n}", n=f"{len(advice.choices):,}"), self._show_all, role="more")
        self.tick_all = button(tr("Tick all"), self._tick_all_or_none, role="more")
        self.body.addLayout(self._lines)
        self.body.addLayout(row(self.more, self.tick_all, STRETCH, gap=16))
        self.more.setVisible(len(advice.choices) > _FIRST_CHOICES)
        self.tick_all.setVisible(len(advice.choices) > 1)
        self._add_lines(advice.choices[:_FIRST_CHOICES])
        self._show_ticks()

    @property
    def ticked(self) -> list[Choice]:
        return [choice for choice in self.advice.choices if choice.name in self._ticks]

    def _add_lines(self, choices: Sequence[Choice]) -> None:
        for choice in choices:
            name = choice.name if len(choice.name) <= _LONGEST_NAME else f"{choice.name[:_LONGEST_NAME]}…"
            box = self.boxes[choice.name] = QCheckBox(literal(name))
            box.setAccessibleName(choice.name)
            box.setChecked(choice.name in self._ticks)
            box.toggled.connect(partial(self._tick, choice.name))
            remark, known = ShortLabel("muted"), self._rows.get(choice.name)
            remark.setText(choice.why_not or (uses_text(known.uses) if known else ""))
            remark.setToolTip(tooltip(choice.why_not))
            box.setAccessibleDescription(f"{remark.text()} {tokens_text(choice.saves)}")
            self._lines.addLayout(row(box, remark, label(tokens_text(choice.saves), "muted"), grows=remark))

    def _show_all(self) -> None:
        rest = self.advice.choices[len(self.boxes) :]
        self._add_lines(rest)
        tab_in_layout_order(self.parentWidget() or self)
        self.boxes[rest[0].name].show()
        self.boxes[rest[0].name].setFocus(Qt.FocusReason.OtherFocusReason)
        self.more.hide()

    def _tick(self, name: str, on: bool) -> None:
        if on != (name in self._ticks):
            self._ticks ^= {name}
            self._show_ticks()

    def _tick_all_or_none(self) -> None:
        names = {choice.name for choice in self.advice.choices}
        self._ticks = set() if self._ticks == names else names
        for name, box in self.boxes.items():
            box.setChecked(name in self._ticks)
        self._show_ticks()

    def _show_ticks(self) -> None:
        ticked = self.ticked
        self.text.setText(wording.advice_text(self.advice, ticked, is_a_risk=self._is_a_risk))
        is_all = len(ticked) == len(self.advice.choices)
        self.button.retitle(wording.advice_button(self.advice, len(ticked)))
        self.tick_all.retitle(tr("Tick none") if is_all else tr("Tick all"))
        self.button.setEnabled(bool(ticked))
        self.ticks_changed.emit()


class CardList(QWidget, Generic[T]):
    """A card for each item. An item that stays keeps its card, and with that its ticks and the focus."""

    def __init__(self, make: Callable[[T], Card]) -> None:
        super().__init__()
        self._make, self._most = make, _CARDS_AT_ONCE
        self._items: list[T] = []
        self._cards: dict[T, Card] = {}
        self._column: QLayout = column(gap=12)
        self.more = button(tr("Show more"), self._show_more)
        self.setLayout(column(self._column, self.more, gap=12))
        self.show_items([])

    @property
    def cards(self) -> list[Card]:
        return list(self._cards.values())

    def show_items(self, items: Sequence[T]) -> None:
        self._items, old = list(dict.fromkeys(items)), self._cards
        for card in old.values():
            self._column.removeWidget(card)
        self._cards = {item: old.pop(item) if item in old else self._make(item) for item in self._items[: self._most]}
        for card in old.values():
            card.hide()
            card.deleteLater()
        for card in self._cards.values():
            self._column.addWidget(card)
        self.more.setVisible(len(self._items) > self._most)
        self.setHidden(not items)
        if parent := self.parentWidget():
            tab_in_layout_order(parent)

    def _show_more(self) -> None:
        self._most += _CARDS_AT_ONCE
        self.show_items(self._items)
