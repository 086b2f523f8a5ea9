"""The health reports as tables: for each its title, its columns, and how its rows are read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from skills_manager.hub.health import reports
from skills_manager.hub.language import later, tr

Cells = tuple[str | int, ...]
LAYERS = {
    "user": later("Everywhere"),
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


def _profile(found: reports.Profile) -> list[Cells]:
    groups = (tr("For another language or framework"), found.foreign), (tr("Worth switching on"), found.suggested)
    return [(name, verdict, why) for verdict, items in groups for name, why in items]


TABLES = (
    Table(
        later("By tool"),
        (
            later("Tool"),
            later("From"),
            later("Skills"),
            later("List of skills"),
            later("Rules"),
            later("When used"),
            later("Their other files"),
            later("The tool's month, at 10 chats a day"),
        ),
        reports.cost,
        _cost,
        later("No tool loads a skill here."),
    ),
    Table(
        later("Descriptions that a tool cuts"),
        (later("Skill"), later("Tool"), later("What"), later("Characters"), later("Characters shown")),
        reports.budget,
        _budget,
        later("No description is cut or dropped."),
    ),
    Table(
        later("Fit with this project"),
        (later("Skill"), later("What"), later("Why")),
        reports.profile,
        _profile,
        later("Nothing to suggest. This needs a project with a file such as package.json."),
        needs_a_project=True,
    ),
)
