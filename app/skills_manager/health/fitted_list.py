"""A tool's list of skills once the tool has fitted it into its limit."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.health.inventory import ContextItem


class Shown(NamedTuple):
    """What the model gets of one entry."""

    entry: ContextItem
    text: str
    """'' if the entry is left out."""
    kept: int
    """How many characters of the description are in `text`."""

    @classmethod
    def whole(cls, entry: ContextItem) -> Shown:
        return cls(entry, entry.text, len(entry.description))


class Fitted(NamedTuple):
    used: int
    """The size of the list before anything is dropped, with the tool's own skills."""
    limit: int
    """0 if no limit is known."""
    unit: str
    rule: str
    """A sentence for the user on where the limit comes from."""
    shown: list[Shown]
    """Without the tool's own skills."""
    heading: str = ""
    """What the tool adds above the list because of the user's skills."""
