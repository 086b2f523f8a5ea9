"""What the recorded versions tell about a pack of the library."""

import contextlib
import getpass
import os
import platform
from functools import cached_property

from skills_manager.base.text import digest
from skills_manager.library.catalog import Stored
from skills_manager.sync.state import State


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

    def first_compliance(self, stored: Stored) -> str:
        versions = self._state.backups.versions("", stored.info.id)
        return versions[0].compliance if versions else stored.info.compliance
