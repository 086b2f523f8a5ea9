"""The health reports as tables: for each its title, its columns, and how its rows are read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from skills_manager.gui.labels import SEVERITIES
from skills_manager.hub.health import reports
from skills_manager.hub.language import later, tr
from skills_manager.hub.types import shown

Cells = tuple[str | int, ...]
LAYERS = {
    "user": later("User level"),
    "project": later("Project"),
    "plugin": later("Plugin"),
    "library": later("Library"),
}
_CUTS = {"cut": later("Description cut"), "dropped": later("Description dropped"), "unlisted": later("Not listed")}


class Table(NamedTuple):
    title: str
    columns: tuple[str, ...]
    report: Callable[[str], Any]
    """Takes a scope's id, and runs in the worker."""
    rows: Callable[[Any], list[Cells]]
    empty: str
    needs_a_project: bool = False


def layer(name: str) -> str:
    return tr(LAYERS.get(name, name))


def _cost(cost: reports.Cost) -> list[Cells]:
    rows: list[Cells] = []
    for tool in cost.tools:
        for part in tool.layers:
            monthly = tool.monthly if part is tool.layers[0] else ""
            rows.append(
                (
                    tool.name,
                    layer(part.layer),
                    part.skills,
                    part.listing,
                    part.rules,
                    part.body,
                    part.attachments,
                    monthly,
                )
            )
    return rows


def _budget(budgets: list[reports.Budget]) -> list[Cells]:
    return [(cut.name, one.name, tr(_CUTS[cut.how]), cut.length, cut.kept) for one in budgets for cut in one.cut]


def _security(security: reports.Security) -> list[Cells]:
    return [
        (f.skill, tr(SEVERITIES[f.severity]), f"{f.file}:{f.line}", f.excerpt, tr(f.why)) for f in security.findings
    ]


def _hooks(findings: list[reports.HookFinding]) -> list[Cells]:
    return [(one.event, one.message, one.fix, ", ".join(map(shown, one.sources))) for one in findings]


def _overlap(pairs: list[reports.Overlap]) -> list[Cells]:
    return [(one.first, layer(one.first_layer), one.second, layer(one.second_layer), one.reason) for one in pairs]


def _profile(found: reports.Profile) -> list[Cells]:
    groups = (tr("For another stack"), found.foreign), (tr("Worth switching on"), found.suggested)
    return [(name, verdict, why) for verdict, items in groups for name, why in items]


TABLES = (
    Table(
        later("Cost"),
        (
            later("Tool"),
            later("From"),
            later("Skills"),
            later("Listing"),
            later("Rules"),
            later("Body"),
            later("Attachments"),
            later("The tool's month, at 10 chats a day"),
        ),
        reports.cost,
        _cost,
        later("No tool loads a skill here."),
    ),
    Table(
        later("Budget"),
        (later("Skill"), later("Tool"), later("What"), later("Length"), later("Kept")),
        reports.budget,
        _budget,
        later("No description is cut or dropped."),
    ),
    Table(
        later("Security"),
        (later("Skill"), later("Severity"), later("Where"), later("Excerpt"), later("Why")),
        reports.security,
        _security,
        later("No rule matched. That does not make a skill safe."),
    ),
    Table(
        later("Hooks"),
        (later("Event"), later("What"), later("Fix"), later("Where")),
        reports.hooks,
        _hooks,
        later("No hooks collide, repeat or lack their program."),
    ),
    Table(
        later("Overlap"),
        (later("Skill"), later("From"), later("Skill"), later("From"), later("Why")),
        reports.overlap,
        _overlap,
        later("No two skills seem to do the same job."),
    ),
    Table(
        later("Profile"),
        (later("Skill"), later("What"), later("Why")),
        reports.profile,
        _profile,
        later("Nothing to suggest. This report needs a project with a manifest."),
        needs_a_project=True,
    ),
)
