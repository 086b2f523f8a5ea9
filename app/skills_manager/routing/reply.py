"""Packs as text for a prompt, within a token budget and a tool's cap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skills_manager.base.tokens import estimate

_OPENING = "The user's skill library has these for this task. Follow them where they apply.\n"


class Card(NamedTuple):
    """One pack, ready to be injected."""

    id: str
    title: str
    summary: str
    instructions: str
    constraints: str
    file: str
    """Where its instructions can be read."""
    folder: str
    """Where its other files are, if it has any."""
    always: bool
    core: bool
    priority: int
    tools: Sequence[str]
    prevails_over: Sequence[str]


class Reply(NamedTuple):
    text: str
    whole: list[str]
    shortened: list[str]
    tokens: int


def _text(card: Card, whole: bool, others: set[str]) -> str:
    lines = [f'\n<skill name="{card.id}">', f"# {card.title}"]
    if beaten := [f"`{other}`" for other in card.prevails_over if other in others]:
        lines.append(f"Where this conflicts with {', '.join(beaten)}, this prevails.")
    if whole:
        lines += [f"Relative paths start at `{card.folder}`."] * bool(card.folder) + [card.instructions.strip("\n")]
    else:
        lines += [card.summary, f"It is too long to include: read `{card.file}` first."]
    lines += [f"## Constraints\n{card.constraints.strip()}"] * bool(card.constraints)
    return "\n".join(line.replace("</skill>", "<\\/skill>") for line in lines) + "\n</skill>\n"


def compose(cards: Sequence[Card], budget: int, most_chars: int) -> Reply:
    """`cards` come best first. Each gets a short entry if that fits; then, in that order, its whole text."""
    named = {card.id for card in cards}
    texts: dict[str, tuple[str, int, int]] = {"": (_OPENING, estimate(_OPENING), len(_OPENING))}
    whole = []
    for in_full in (False, True):
        for card in cards:
            text = _text(card, in_full, named)
            rest = [entry for key, entry in texts.items() if key != card.id]
            chars = len(text.encode("utf-16-le", "replace")) // 2
            if sum(entry[2] for entry in rest) + chars > most_chars:
                continue
            if sum(entry[1] for entry in rest) + (tokens := estimate(text)) <= budget:
                texts[card.id] = text, tokens, chars
                whole += [card.id] * in_full
    taken = sorted((card for card in cards if card.id in texts), key=lambda card: -card.priority)
    if not taken:
        return Reply("", [], [], 0)
    shortened = [card.id for card in taken if card.id not in whole]
    text = _OPENING + "".join(texts[card.id][0] for card in taken)
    return Reply(text, whole, shortened, sum(entry[1] for entry in texts.values()))
