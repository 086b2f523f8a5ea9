"""A prompt's arguments. Claude Code gives each declared argument one typed word, and drops the words left over."""

from __future__ import annotations

from collections.abc import Mapping

from mcp import types
from skills_manager.hub.routing.mcp import clients

_FURTHER_WORDS = tuple(f"w{number}" for number in range(2, 41))
_MAY_BE_CUT = f"\n\n[Only the first {len(_FURTHER_WORDS) + 1} words arrived. The user can put a longer text in quotes.]"


def declared(hint: str, tool: str) -> list[types.PromptArgument]:
    further = _FURTHER_WORDS if clients.splits_arguments(tool) else ()
    first = types.PromptArgument(name="args", description=hint or None, required=False)
    return [first, *(types.PromptArgument(name=name, required=False) for name in further)]


def joined(given: Mapping[str, str]) -> str:
    """The words as the user typed them. Several that came as one were in quotes, and get them back."""
    words = [given[name] for name in ("args", *_FURTHER_WORDS) if given.get(name)]
    return " ".join(map(_quoted, words) if len(words) > 1 else words)


def _quoted(word: str) -> str:
    quote = "'" if '"' in word else '"'
    return f"{quote}{word}{quote}" if " " in word else word


def note_on(given: Mapping[str, str]) -> str:
    """A warning for the model if every argument is taken, since more words may have been typed."""
    return _MAY_BE_CUT if given.get(_FURTHER_WORDS[-1]) else ""
