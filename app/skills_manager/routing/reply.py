"""Writes packs as text for a prompt, within a token budget and the tool's limit on characters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skills_manager.base.tokens import estimate

_OPENING = "The user's skill library has these for this task. Follow them where they apply.\n"


class Card(NamedTuple):
    """What is needed to put one pack into a prompt."""

    id: str
    title: str
    summary: str
    instructions: str
    constraints: str
    file: str
    """The path at which the agent can read the instructions itself."""
    folder: str
    """The folder of the pack's other files, or '' if it has none."""
    always: bool
    core: bool
    priority: int
    tools: Sequence[str]
    prevails_over: Sequence[str]


class Reply(NamedTuple):
    """The text for a prompt, with the ids of the packs that it holds in full and of those that it only sums up."""

    text: str
    whole: list[str]
    shortened: list[str]
    tokens: int


class _Piece:
    """A part of the reply, with its size. Tools count characters in UTF-16 units."""

    def __init__(self, text: str, tokens: int, chars: int) -> None:
        self.text, self.tokens, self.chars = text, tokens, chars


def _text(card: Card, whole: bool, others: set[str]) -> str:
    lines = [f'\n<skill name="{card.id}">', f"# {card.title}"]
    if beaten := [f"`{other}`" for other in card.prevails_over if other in others]:
        lines.append(f"Where this conflicts with {', '.join(beaten)}, this prevails.")
    if whole:
        if card.folder:
            lines.append(f"Relative paths start at `{card.folder}`.")
        lines.append(card.instructions.strip("\n"))
    else:
        lines += [card.summary, f"It is too long to include: read `{card.file}` first."]
    if card.constraints:
        lines.append(f"## Constraints\n{card.constraints.strip()}")
    return "\n".join(line.replace("</skill>", "<\\/skill>") for line in lines) + "\n</skill>\n"


def compose(cards: Sequence[Card], budget: int, most_chars: int) -> Reply:
    """Fits as much of `cards` as the limits allow.

    `cards` come best first. Each first gets its summary if that fits; then, in the same order, its whole text replaces
    the summary if that fits.
    """
    named = {card.id for card in cards}
    pieces = {"": _Piece(_OPENING, estimate(_OPENING), len(_OPENING))}
    whole = []
    for in_full in (False, True):
        for card in cards:
            text = _text(card, in_full, named)
            others = [piece for key, piece in pieces.items() if key != card.id]
            chars = len(text.encode("utf-16-le", "replace")) // 2
            if sum(piece.chars for piece in others) + chars > most_chars:
                continue
            tokens = estimate(text)
            if sum(piece.tokens for piece in others) + tokens > budget:
                continue
            pieces[card.id] = _Piece(text, tokens, chars)
            if in_full:
                whole.append(card.id)
    taken = sorted((card for card in cards if card.id in pieces), key=lambda card: -card.priority)
    if not taken:
        return Reply("", [], [], 0)
    shortened = [card.id for card in taken if card.id not in whole]
    text = _OPENING + "".join(pieces[card.id].text for card in taken)
    return Reply(text, whole, shortened, sum(piece.tokens for piece in pieces.values()))
