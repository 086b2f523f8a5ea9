"""Packs that compete because they share a weighted tag, and which of them prevails."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from skills_manager.adapters.pack import PackInfo
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem

_MOST_NAMED = 5


class Rivalry:
    """Finds the competing packs. Only tags with weights, as in `{web: 2}`, compete; a plain list just labels."""

    def __init__(self, packs: Iterable[PackInfo]) -> None:
        by_tag: dict[str, list[PackInfo]] = defaultdict(list)
        for info in packs:
            for tag, weight in info.tags.items() if info.weighted else ():
                by_tag[tag.casefold()] += [info] * (weight > 0)
        self.alerts: list[Problem] = []
        self.beaten: dict[str, tuple[str, ...]] = {}
        """For each pack, some of the packs that it prevails over."""
        for tag, rivals in sorted(by_tag.items()):
            if len(rivals) > 1:
                self._settle(tag, sorted(rivals, key=lambda info: (-info.priority, info.id)))

    def _settle(self, tag: str, rivals: list[PackInfo]) -> None:
        lower = 0
        for info in rivals:
            while lower < len(rivals) and rivals[lower].priority >= info.priority:
                lower += 1
            if beaten := [*self.beaten.get(info.id, ()), *(other.id for other in rivals[lower : lower + _MOST_NAMED])]:
                self.beaten[info.id] = tuple(dict.fromkeys(beaten))[:_MOST_NAMED]
        names = ", ".join(info.id for info in rivals[:_MOST_NAMED])
        if len(rivals) > _MOST_NAMED:
            names = tr("{names} and others", names=names)
        message = tr("Possible conflict: {names} share the tag '{tag}'.", names=names, tag=tag)
        if rivals[0].priority > rivals[1].priority:
            self.alerts.append(Problem(message + tr(" {id} has the higher priority, and prevails.", id=rivals[0].id)))
        else:
            self.alerts.append(
                Problem(message + tr(" None prevails."), fix=tr("Give one of them a higher `priority`."))
            )
