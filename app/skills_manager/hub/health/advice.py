"""The few actions that save most."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from skills_manager.base.language import later, tr
from skills_manager.health.inventory import Skill
from skills_manager.hub.health.rows import SkillRow
from skills_manager.hub.health.survey import Survey

Action = Literal["disable", "quarantine", "compress", "route"]
CROWDED = 30
_SHORT, _SELDOM, _MOST = 250, 2, 5
_UNUSED = later("Not used in the period that the logs cover.")
_WHY: dict[str, tuple[Action, str]] = {
    "critical": ("quarantine", later("A critical security finding: read it before the skill runs again.")),
    "unused pack": ("disable", _UNUSED),
    "unused skill": ("quarantine", _UNUSED),
    "long": ("compress", later("A description of over {limit} characters is paid for in every conversation.")),
    "seldom": ("route", later("Seldom used: routed, a pack costs nothing until the prompt hook or MCP brings it in.")),
    "crowded": (
        "route",
        later("The list is long: routed, a pack costs nothing until the prompt hook or MCP brings it in."),
    ),
}


class Advice(NamedTuple):
    action: Action
    names: tuple[str, ...]
    """Dearest first."""
    saves: int
    """Tokens a conversation, for the tool that gains most."""
    why: str
    layer: str = ""
    """`user` or `project`: the scope to act in."""


def advise(survey: Survey, rows: list[tuple[Skill, SkillRow]]) -> list[Advice]:
    """A skill is in at most one, so the savings don't overlap."""
    crowded = any(len({e.skill for e in entries if e.text}) > CROWDED for entries in survey.inventory.entries.values())
    groups = defaultdict(list)
    for skill, row in rows:
        if reason := _reason(row, survey.load_of(row.pack), crowded):
            groups[reason, row.layer].append(skill)
    found = []
    for (reason, layer), skills in groups.items():
        action, why = _WHY[reason]
        saved = Counter[str]()
        for entry in (entry for skill in skills for entry in skill.entries):
            beyond = max(0, len(entry.description) - _SHORT)
            saved[entry.tool] += entry.tokens * beyond // max(len(entry.text), 1) if reason == "long" else entry.tokens
        names = tuple(skill.name for skill in skills)
        advice = Advice(action, names, max(saved.values(), default=0), tr(why, limit=_SHORT), layer)
        if advice.saves or reason == "critical":
            found.append((reason != "critical", -advice.saves, advice))
    return [advice for *_, advice in sorted(found)[:_MOST]]


def _reason(row: SkillRow, load: str, crowded: bool) -> str:
    if row.layer == "plugin" or not row.tools:
        return ""
    if not row.pack:
        return "critical" if row.risk == "critical" else "unused skill" if row.uses == 0 and row.folders else ""
    if load == "listed" and row.uses == 0 and row.pack != "all-stop":  # it is there for the day that it is needed
        return "unused pack"
    if load and len(row.description) > _SHORT:
        return "long"
    if load == "listed" and crowded and (row.uses or 0) <= _SELDOM:
        return "seldom" if row.uses else "crowded"
    return ""
