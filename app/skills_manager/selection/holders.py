"""Which tools load a rule, skill or command of the user's by themselves, from where it lies."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable

from skills_manager.base.paths import join, real
from skills_manager.library.originals import Original, Role
from skills_manager.settings.toolbox import Toolbox


class Holders:
    """Instruction files are not covered: who reads one depends on the others, which `delivery.layout` knows."""

    def __init__(self, toolbox: Toolbox, root: str, tools: Iterable[str], *, user: bool) -> None:
        self._toolbox = toolbox
        self._readers = defaultdict[tuple[Role, str], list[str]](list)
        self._resolved: dict[str, str] = {}
        for tool in tools:
            places = toolbox.native_places(tool, user=user)
            rules = (*(rule.path for rule in places.rules), *places.reads)
            rule_folders = [path.partition("/{id}")[0] for path in rules if "{id}" in path]
            for role, folders in (
                (Role.SKILL, places.skills),
                (Role.COMMAND, places.commands),
                (Role.RULE, rule_folders),
            ):
                for folder in folders:
                    self._readers[role, real(join(root, folder))].append(tool)

    def of(self, originals: Iterable[Original]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tool for original in originals for tool in self._of_one(original)))

    def _of_one(self, original: Original) -> list[str]:
        if original.place not in self._resolved:
            self._resolved[original.place] = real(original.place)
        readers = self._readers[original.role, self._resolved[original.place]]
        if original.role is Role.SKILL and os.path.dirname(original.path) != original.place:
            return [tool for tool in readers if self._toolbox.tools[tool].loading.nested]
        return readers
