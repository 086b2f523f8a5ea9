"""Whether a tool has a pack already, and shows the model its description.

The places go into the snapshot. The hook then looks there, so that a sync counts at once and needs no new snapshot.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from skills_manager.routing.reply import Card


class Listing(NamedTuple):
    """Where one tool finds skills in a scope. The default is that of a tool that is not on."""

    is_on: bool = False
    describes: bool = False
    """Whether its list of skills has all their descriptions."""
    skills: Sequence[str] = ()
    commands: Sequence[str] = ()
    """Its folders of commands, if it lists those to the model too."""

    def has_folder(self, name: str) -> bool:
        return any(os.path.isfile(f"{root}/{name.replace(':', '-')}/SKILL.md") for root in self.skills)

    def has(self, card: Card, tool: str) -> bool:
        if not self.is_on or card.load == "routed":
            return False
        if tool in card.held_by or not card.typed or self.has_folder(card.typed):
            return True
        return any(os.path.isfile(f"{root}/{card.typed.replace(':', '/')}.md") for root in self.commands)
