"""The skills that do the same job, with what it takes to compare two and keep one."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.base.paths import read_text
from skills_manager.base.text import clean
from skills_manager.health import overlap
from skills_manager.health.inventory import Skill
from skills_manager.hub.health.comparisons import item_of
from skills_manager.hub.health.rows import SkillRow, row_of
from skills_manager.hub.health.survey import Survey, surveyed
from skills_manager.hub.packs import keeping_one
from skills_manager.hub.packs.keeping_one import KeptOne


class Side(NamedTuple):
    row: SkillRow
    pack: str
    """The pack that it is, or is the original of. Else ''."""
    file: str
    """A `SKILL.md` that a tool reads, or '' if none does."""

    def can_replace(self, other: Side) -> bool:
        """A plugin's skill can't be removed alone, and only a pack can take over a pack's switches."""
        return other.row.layer != "plugin" and bool(self.pack or not other.pack)


class Pair(NamedTuple):
    first: Side
    second: Side
    reason: str


def pairs(scope_id: str) -> list[Pair]:
    """The most alike first. A pack and the folder that it came from count as one skill."""
    with surveyed(scope_id) as survey:
        skills = survey.inventory.skills
        items = [item_of(survey, skill) for skill in skills.values()]
        return [
            Pair(_side(survey, skills[first]), _side(survey, skills[second]), reason)
            for first, second, reason in overlap.find(items)
        ]


def _side(survey: Survey, skill: Skill) -> Side:
    return Side(row_of(survey, skill), skill.pack, next(iter(skill.copies.values()), ""))


def texts(pair: Pair, scope_id: str) -> list[str]:
    """What each of the two says. Of a pack that is its own text, without what we add to a copy."""

    def text(side: Side) -> str:
        stored = scope.packs.get(side.pack) or (scope.user.packs.get(side.pack) if scope.user else None)
        if stored:
            return f"{stored.info.description.strip()}\n\n{stored.pack.instructions}"
        return clean(read_text(side.file) or "") if side.file else ""

    with surveyed(scope_id) as survey:
        scope = survey.scope
        return [text(pair.first), text(pair.second)]


def keep(kept: Side, dropped: Side, scope_id: str) -> KeptOne:
    assert kept.can_replace(dropped)
    if dropped.pack:
        return keeping_one.keep_one(kept.pack, dropped.pack, scope_id)
    return keeping_one.remove_copy(dropped.row.name, dropped.row.folders, kept.row.folders, scope_id)
