"""How the Health page words the hub's advice and findings."""

from __future__ import annotations

from collections.abc import Sequence

from skills_manager.hub.health.advice import Choice
from skills_manager.hub.health.reports import Advice
from skills_manager.hub.language import later, tr, tr_count

_TITLES = {
    "disable": (later("{n} skill was not used"), later("{n} skills were not used")),
    "quarantine": (
        later("{n} skill that is not managed here was not used"),
        later("{n} skills that are not managed here were not used"),
    ),
    "compress": (later("{n} long description can be shorter"), later("{n} long descriptions can be shorter")),
    "route": (
        later("{n} skill could load only when the task matches"),
        later("{n} skills could load only when the task matches"),
    ),
}
_WHAT_HAPPENS = {
    "disable": later("They stay in your library."),
    "quarantine": later("They are put out of the tools' reach, and can be brought back."),
    "compress": later("You see each one first."),
    "route": later("They cost nothing until a task needs them."),
}
_BUTTONS = {
    "disable": later("Switch off {n}"),
    "quarantine": later("Quarantine {n}"),
    "compress": later("Review {n}"),
    "route": later("Change {n}"),
}


def advice_title(advice: Advice, *, is_a_risk: bool) -> str:
    count = len(advice.choices)
    if is_a_risk:
        return tr_count(count, "{n} skill may be dangerous", "{n} skills may be dangerous")
    if not advice.names and advice.action in ("disable", "quarantine"):
        return tr_count(count, "{n} skill may be unused", "{n} skills may be unused")
    return tr_count(count, *_TITLES[advice.action])


def advice_text(advice: Advice, ticked: Sequence[Choice], *, is_a_risk: bool) -> str:
    if is_a_risk:
        first = tr("The Security tab shows what the scan found.")
    elif ticked:
        first = tr("Saves about {n} tokens.", n=f"{sum(choice.saves for choice in ticked):,}")
    else:
        first = tr("Tick those that you can do without.")
    return f"{first} {tr(_WHAT_HAPPENS[advice.action])}"


def advice_button(advice: Advice, ticked: int) -> str:
    return tr(_BUTTONS[advice.action], n=f"{ticked:,}" if ticked else "").strip()
