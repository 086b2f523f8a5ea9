"""Picks the few actions that would save the most tokens, or remove a critical risk."""

from __future__ import annotations

from collections import Counter, defaultdict
from enum import Enum, auto
from typing import Literal, NamedTuple

from skills_manager.base.language import later, tr
from skills_manager.health.inventory import Skill
from skills_manager.hub.health.rows import SkillRow
from skills_manager.hub.health.survey import Survey

Action = Literal["disable", "quarantine", "compress", "route"]
CROWDED = 30
"""Past about this many listed skills, a model picks among them less well."""
_SHORT, _SELDOM, _MOST = 250, 2, 5
_UNUSED = later("Not used in the period that the logs cover.")


class _Reason(Enum):
    CRITICAL = auto()
    UNUSED_PACK = auto()
    UNUSED_SKILL = auto()
    LONG_DESCRIPTION = auto()
    SELDOM_USED = auto()
    LONG_LIST = auto()


_WHY: dict[_Reason, tuple[Action, str]] = {
    _Reason.CRITICAL: ("quarantine", later("A critical security finding: read it before the skill runs again.")),
    _Reason.UNUSED_PACK: ("disable", _UNUSED),
    _Reason.UNUSED_SKILL: ("quarantine", _UNUSED),
    _Reason.LONG_DESCRIPTION: (
        "compress",
        later("A description of over {limit} characters is paid for in every conversation."),
    ),
    _Reason.SELDOM_USED: (
        "route",
        later("Seldom used: routed, a pack costs nothing until the prompt hook or MCP brings it in."),
    ),
    _Reason.LONG_LIST: (
        "route",
        later("The list is long: routed, a pack costs nothing until the prompt hook or MCP brings it in."),
    ),
}


class Advice(NamedTuple):
    action: Action
    names: tuple[str, ...]
    """The skills to act on, the most expensive first."""
    saves: int
    """The tokens saved in each conversation, by the tool that gains most."""
    why: str
    layer: str = ""
    """`user` or `project`: the scope to act in."""


def advise(survey: Survey, rows: list[tuple[Skill, SkillRow]]) -> list[Advice]:
    """Groups the skills by what should be done with them. A skill is in at most one group, so savings don't overlap."""
    listed_by_tool = ({entry.skill for entry in entries if entry.text} for entries in survey.inventory.entries.values())
    crowded = any(len(listed) > CROWDED for listed in listed_by_tool)
    groups = defaultdict(list)
    for skill, row in rows:
        if reason := _reason(row, survey.load_of(row.pack), crowded):
            groups[reason, row.layer].append(skill)
    found = []
    for (reason, layer), skills in groups.items():
        action, why = _WHY[reason]
        saved = Counter[str]()
        for entry in (entry for skill in skills for entry in skill.entries):
            if reason is _Reason.LONG_DESCRIPTION:
                excess = max(0, len(entry.description) - _SHORT)
                saved[entry.tool] += entry.tokens * excess // max(len(entry.text), 1)
            else:
                saved[entry.tool] += entry.tokens
        names = tuple(skill.name for skill in skills)
        advice = Advice(action, names, max(saved.values(), default=0), tr(why, limit=_SHORT), layer)
        if advice.saves or reason is _Reason.CRITICAL:
            found.append((reason is not _Reason.CRITICAL, -advice.saves, advice))
    return [advice for *_, advice in sorted(found)[:_MOST]]


def _reason(row: SkillRow, load: str, crowded: bool) -> _Reason | None:
    """Why this skill deserves advice, or None. `load` is the pack's load mode, and '' if it is off or not ours."""
    if row.layer == "plugin" or not row.tools:
        return None
    if not row.pack:
        if row.risk == "critical":
            return _Reason.CRITICAL
        return _Reason.UNUSED_SKILL if row.uses == 0 and row.folders else None
    if load == "listed" and row.uses == 0 and row.pack != "all-stop":  # the emergency stop is rightly unused
        return _Reason.UNUSED_PACK
    if load and len(row.description) > _SHORT:
        return _Reason.LONG_DESCRIPTION
    if load == "listed" and crowded and (row.uses or 0) <= _SELDOM:
        return _Reason.SELDOM_USED if row.uses else _Reason.LONG_LIST
    return None
