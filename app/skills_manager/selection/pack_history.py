"""What the recorded versions tell about a pack of the library."""

import contextlib
import getpass
import os
import platform
import re
from functools import cached_property

from skills_manager.base.text import digest
from skills_manager.library.catalog import Stored
from skills_manager.sync import facts
from skills_manager.sync.state import State

_DESCRIBED_BY_IMPORT = re.compile(r"The MCP server .+\.|Runs .+ at [A-Z]\w+(?:, [A-Z]\w+)*\.")


class Remembered:
    """The `History` of a scope."""

    def __init__(self, state: State) -> None:
        self._state = state

    @cached_property
    def author(self) -> str:
        """Derived, not stored, so that it outlives the state. Where it changes, `has_had` still knows the packs."""
        user = ""
        with contextlib.suppress(KeyError, OSError):
            user = getpass.getuser()
        return digest(os.fsencode(f"{platform.node()} {user} {self._state.folder}"))[:8]

    def _contents(self, stored: Stored) -> list[str]:
        """Oldest first."""
        return [*(one.content for one in self._state.backups.versions("", stored.info.id)), stored.info.content]

    def has_had(self, stored: Stored, content: str) -> bool:
        return content in self._contents(stored)

    def comes_after(self, stored: Stored, content: str) -> bool:
        had = self._contents(stored)
        if content not in had:
            return False
        before_first, after_last = had[: had.index(content)], had[len(had) - had[::-1].index(content) :]
        return set(before_first).isdisjoint(after_last)

    def was_imported(self, stored: Stored) -> bool:
        """For a pack without `from_private_file`, which release 0.2.0 did not write.

        The description tells on another machine too, and the first version tells after a rename.
        """
        info = stored.info
        if info.id in self._imported or (info.version == "0" and _DESCRIBED_BY_IMPORT.fullmatch(info.description)):
            return True
        return self._contents(stored)[0] in self._as_imported

    @cached_property
    def _imported(self) -> set[str]:
        return set(self._state.get_all(facts.IMPORTED_AS).values())

    @cached_property
    def _as_imported(self) -> set[str]:
        """The content that each imported pack had at first."""
        return {first.content for key in self._imported for first in self._state.backups.versions("", key)[:1]}

    def first_compliance(self, stored: Stored) -> str:
        versions = self._state.backups.versions("", stored.info.id)
        return versions[0].compliance if versions else stored.info.compliance
