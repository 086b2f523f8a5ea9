"""The library as the app first lists it, before any pack has been read."""

from __future__ import annotations

import os

from skills_manager.adapters import ids
from skills_manager.adapters.pack import PackInfo
from skills_manager.library.catalog import Card, Catalog
from skills_manager.library.files.ignored_files import IgnoredFiles
from skills_manager.library.files.scan import Listing
from skills_manager.library.reader import Risks


class UnreadCatalog(Catalog):
    """Knows each pack as the cache last saw it, or else by its folder's name alone.

    It is only for showing: no pack in it has passed the security scan, so nothing may be delivered from it.
    """

    def _current_card(
        self, listing: Listing, card: Card | None, ignored_files: IgnoredFiles, scanner: str
    ) -> tuple[Card, None]:
        if not card:
            name = os.path.basename(listing.folder)
            card = Card({}, PackInfo(ids.from_name(name), name, "", ""), {}, Risks(), "", {}, 0)
        return card, None

    def save_cache(self) -> None:
        """Saves nothing, so that a guess is never taken for a pack that was read."""
