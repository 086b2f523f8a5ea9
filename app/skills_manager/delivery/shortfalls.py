"""What a tool does not get of the packs that are on, as one note for each reason and group of tools."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum

from skills_manager.base.language import later, tr
from skills_manager.base.problem import Lasting, Problem
from skills_manager.settings.toolbox import Toolbox

_MOST_NAMED = 8


class Shortfall(Enum):
    NO_MANUAL_FORM = later("{tool} has no way to keep a pack from the model until you start it, so it lacks: {packs}.")
    MARK_IGNORED = later(
        "{tool} may start these manual packs by itself, as it reads a folder that another tool needs them in: {packs}."
    )
    UNTRANSLATED = later("{tool} has nothing that works like {details}, used in: {packs}.")
    NO_NAMESPACES = later("In {tool}, type these with a `-` for the `:`: {packs}.")
    NAMED_BY_ID = later("{tool} refuses a name that is not ASCII, so these go out under their ids: {packs}.")
    NAME_REFUSED = later("{tool} may refuse a skill whose `name` is not its folder's, or is not ASCII: {packs}.")


class Shortfalls:
    def __init__(self) -> None:
        self._packs = defaultdict[tuple[str, Shortfall], list[str]](list)
        self._details = defaultdict[tuple[str, Shortfall], list[str]](list)

    def add(self, reason: Shortfall, tools: Iterable[str], pack: str, details: Iterable[str] = ()) -> None:
        for tool in tools:
            self._packs[tool, reason].append(pack)
            self._details[tool, reason] += details

    def notes(self, toolbox: Toolbox) -> list[Problem]:
        tools_of = defaultdict[tuple[Shortfall, str, str], list[str]](list)
        for (tool, reason), packs in self._packs.items():
            tools_of[reason, _some(packs), _some(self._details[tool, reason])].append(toolbox.tools[tool].name)
        return [
            Lasting(tr(reason.value, tool=" / ".join(tools), packs=packs, details=details))
            for (reason, packs, details), tools in tools_of.items()
        ]


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    listed = ", ".join(names[:_MOST_NAMED])
    return tr("{names} and {n:,} more", names=listed, n=more) if (more := len(names[_MOST_NAMED:])) else listed
