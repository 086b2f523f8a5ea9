"""An address that was put into the search box."""

from __future__ import annotations

import os
import re

from skills_manager.hub.sources import offers
from skills_manager.library import origin
from skills_manager.library.network import git

_ADDRESS = re.compile(r"\w+://\S+|[\w.-]+@[\w.-]+:\S+|\w[\w-]*/\w\S*", re.ASCII)


def is_address(text: str) -> bool:
    """By its shape alone, so `ci/cd` is one too."""
    return bool(_ADDRESS.fullmatch(text)) or os.path.isabs(text) or text.startswith(("~/", "~\\"))


def look(typed: str, scope_id: str) -> tuple[str, offers.Listing]:
    """The source's label, and what it offers."""
    listing = offers.listing(typed, scope_id=scope_id)
    return origin.parse(git.without_credentials(typed)).label, listing
