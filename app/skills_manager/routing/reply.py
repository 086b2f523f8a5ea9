"""Writes packs as text for a prompt: whole, or as pointers to their files, within a budget and the tool's limit."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from skills_manager.base.text import utf16_units
from skills_manager.base.tokens import estimate

_BEFORE_TEXTS = "The user's skill library has these for this task. Follow them where they apply.\n"
_BEFORE_POINTERS = "Skills of the user's that may help. Read a file, and follow it, only if its skill fits the task:\n"
_ABOUT_LENGTH = 160
# Gemini CLI would turn these into HTML entities.
_WITHOUT_MARKUP = str.maketrans({"<": "\u2039", ">": "\u203a", "&": "+"})


class Card(NamedTuple):
    """What is needed to put one pack into a prompt."""

    id: str
    title: str
    summary: str
    about: str
    """One line by which an agent can tell whether the pack fits."""
    instructions: str
    constraints: str
    file: str
    """The path at which the agent can read the instructions itself."""
    folder: str
    """The folder of the pack's other files, or '' if it has none."""
    load: str
    typed: str
    """The name under which tools have it, or '' if it is delivered as a rule alone."""
    held_by: Sequence[str]
    """The tools that have it from a file or a plugin of the user's."""
    priority: int
    tools: Sequence[str]
    prevails_over: Sequence[str]


class Reply(NamedTuple):
    """The text for a prompt, with the ids of its packs by how much of each it holds."""

    text: str
    whole: list[str]
    shortened: list[str]
    """Too long to be whole, so given as a summary, the constraints and the file."""
    pointed: list[str]
    tokens: int


def utf8_bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


class Limits(NamedTuple):
    """The user's budget, and the size past which the tool cuts a text, with the way that it measures size."""

    tokens: int
    size: int
    measure: Callable[[str], int] = utf16_units


class _Pieces:
    """The parts of a reply by name, kept within the limits."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.texts: dict[str, str] = {}
        self.tokens: dict[str, int] = {}
        self._sizes: dict[str, int] = {}

    def put(self, new: dict[str, str]) -> bool:
        """Adds or replaces all of these parts, or none if they don't fit."""
        sizes = self._sizes | {name: self._limits.measure(text) for name, text in new.items()}
        if sum(sizes.values()) > self._limits.size:
            return False
        tokens = self.tokens | {name: estimate(text) for name, text in new.items()}
        if sum(tokens.values()) > self._limits.tokens:
            return False
        self.texts, self.tokens, self._sizes = self.texts | new, tokens, sizes
        return True


def about(description: str) -> str:
    """The start of a description, on one line, cut between words."""
    line = " ".join(description.split()).replace(" & ", " and ").translate(_WITHOUT_MARKUP)
    if len(line) <= _ABOUT_LENGTH:
        return line
    space = line.rfind(" ", _ABOUT_LENGTH - 20, _ABOUT_LENGTH)
    return line[: space if space > 0 else _ABOUT_LENGTH - 1].rstrip(",;:.") + "…"


def text_of(card: Card, rivals: Collection[str], *, whole: bool = True) -> str:
    """A pack as Markdown. `rivals` are the packs that the agent may have beside it."""
    lines = [f"# {card.title}"]
    if beaten := [f"`{other}`" for other in card.prevails_over if other in rivals]:
        lines.append(f"Where this conflicts with {', '.join(beaten)}, this prevails.")
    if whole:
        if card.folder:
            lines.append(f"Relative paths start at `{card.folder}`.")
        lines.append(card.instructions.strip("\n"))
    else:
        lines += [card.summary, f"It is too long to include: read `{card.file}` first."]
    if card.constraints:
        lines.append(f"## Constraints\n{card.constraints.strip()}")
    return "\n".join(lines) + "\n"


def _tagged(card: Card, rivals: Collection[str], *, whole: bool) -> str:
    text = text_of(card, rivals, whole=whole).replace("</skill>", "<\\/skill>")
    return f'\n<skill name="{card.id}">\n{text}</skill>\n'


def compose(in_full: Sequence[Card], pointers: Sequence[Card], limits: Limits) -> Reply:
    """Fits as much as the limits allow. Both lists come best first.

    Each pack of `in_full` first gets its summary if that fits; then, in the same order, its whole text replaces the
    summary if that fits. Pointers get the room that is left.
    """
    pieces, named, whole = _Pieces(limits), {card.id for card in in_full}, []
    for card in in_full:
        pieces.put({" texts": _BEFORE_TEXTS, card.id: _tagged(card, named, whole=False)})
    for card in in_full:
        if pieces.put({" texts": _BEFORE_TEXTS, card.id: _tagged(card, named, whole=True)}):
            whole.append(card.id)
    taken = [card.id for card in sorted(in_full, key=lambda card: -card.priority) if card.id in pieces.texts]
    opening, pointed = "\n" * bool(taken) + _BEFORE_POINTERS, []
    for card in pointers:
        if pieces.put({" pointers": opening, card.id: f"- {card.id}: {card.about}\n  {card.file}\n"}):
            pointed.append(card.id)
    text = "".join(pieces.texts.get(name, "") for name in (" texts", *taken, " pointers", *pointed))
    return Reply(text, whole, [key for key in taken if key not in whole], pointed, sum(pieces.tokens.values()))
