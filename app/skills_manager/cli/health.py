"""The `skm health` command."""

from __future__ import annotations

from typing import Any

import click

from skills_manager.cli.console import finish, show_json
from skills_manager.cli.options import as_json, scoped
from skills_manager.hub.types import USER

_REPORTS = ["overview", "security", "cost", "budget", "usage", "hooks", "overlap", "profile"]
_LISTS = {"budget": "budgets", "hooks": "findings", "overlap": "overlaps"}
"""The JSON key of each report that is a bare list."""


@click.command()
@click.argument("report", metavar="[REPORT]", default="overview", type=click.Choice(_REPORTS, case_sensitive=False))
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--per-day", type=click.FloatRange(0, 1e6), metavar="N", help="For cost: conversations a day. Default: 10."
)
@click.option("--sarif", is_flag=True, help="For security: print SARIF.")
@click.option("--full", is_flag=True, help="For the overview: add the advice on skills whose use can't be seen.")
@as_json
@scoped("user")
def health(
    report: str, paths: tuple[str, ...], per_day: float | None, sarif: bool, full: bool, as_json: bool, scope: str
) -> None:
    """Show what installed skills cost, risk and are used for.

    \b
    overview  counts, tokens, findings, changes, and what would save most (the default)
    security  risky commands, secrets and hidden instructions; with PATHs, in the skills there
    cost      estimated tokens by skill, tool and layer
    budget    whose description a tool cuts or drops
    usage     uses, from Claude Code's and Codex's logs, the prompt hook and MCP
    hooks     hooks that collide, are doubled or name a missing program
    overlap   skills that do the same job
    profile   skills that don't suit the project, and packs that would
    """
    from skills_manager.cli import health_text as text
    from skills_manager.cli.health_advice import show_advice

    if report != "security" and (paths or sarif):
        raise click.UsageError("Only `skm health security` takes PATHs and --sarif.")
    if per_day is not None and (report != "cost" or not per_day >= 0):
        raise click.UsageError("--per-day takes a number, and is for `skm health cost`.")
    if sarif and as_json:
        raise click.UsageError("Give --json or --sarif, not both.")
    if report == "profile" and scope == USER:
        raise click.UsageError("A profile is of a project. Add --project DIR.")
    found = _gather(report, scope, paths, per_day)
    if sarif:
        show_json(found.sarif())
    elif as_json:
        show_json(_plain({_LISTS[report]: found} if report in _LISTS else found))
    elif report == "overview":
        text.overview(found, scope)
        show_advice([*found.advice, *found.optional_advice], scope, full=full)
    else:
        text.SHOW[report](found, scope)
    finish(report == "security" and found.needs_attention)


def _gather(report: str, scope: str, paths: tuple[str, ...], per_day: float | None) -> Any:
    if report == "overview":  # starts faster without the other reports' imports
        from skills_manager.hub.health import summary

        return summary.overview(scope)
    from skills_manager.hub.health import reports

    if report == "security":
        return reports.security(scope, paths)
    if report == "cost":
        return reports.cost(scope, reports.PER_DAY if per_day is None else per_day)
    return getattr(reports, report)(scope)


def _plain(value: Any) -> Any:
    """Named tuples as objects, at any depth."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


COMMANDS = (health,)
