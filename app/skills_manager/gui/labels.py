"""Translated labels and summaries for the hub's values: actions, severities, scope states and sync results."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import datetime

from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.types import USER, Problem, shown
from skills_manager.hub.views import Report, ScopeReport

SEVERITIES = {"critical": later("Critical"), "high": later("High"), "medium": later("Medium"), "low": later("Low")}
TOGGLES = {
    "on": later("Switched on"),
    "off": later("Switched off"),
    "kept": later("Kept"),
    "stopped": later("Stopped"),
    "resumed": later("Resumed"),
    "ran": later("Ran a command"),
    "approved": later("Approved"),
    "revoked": later("Approval withdrawn"),
}
VERBS = {"created": later("Created"), "changed": later("Changed"), "removed": later("Removed"), "moved": later("Moved")}
LOADS = {
    "always": later("Always loaded"),
    "listed": later("Loaded when needed"),
    "routed": later("Routed"),
    "manual": later("Only when you start it"),
}
KINDS = {"skill": later("Skill"), "subagent": later("Subagent"), "mcp": later("MCP server"), "hook": later("Hook")}


def kind_name(kind: str) -> str:
    return tr(KINDS.get(kind, kind))


def kind_choices() -> dict[str, str]:
    """For a filter."""
    return {"": tr("Any kind")} | {kind: kind_name(kind) for kind in KINDS}


def scope_name(scope_id: str) -> str:
    return tr("User level") if scope_id == USER else os.path.basename(scope_id) or scope_id


def scope_state(report: ScopeReport) -> tuple[str, str]:
    """A scope's state, and the name of the theme colour to show it in."""
    if report.needs_attention:
        return tr("Needs attention"), "bad"
    if report.changes:
        return tr_count(len(report.changes), "{n} change to sync", "{n} changes to sync"), "warning"
    return (tr("In sync"), "good") if report.in_sync or report.kept else (tr("Nothing to deliver"), "muted")


def sync_summary(report: Report) -> str:
    parts = [tr_count(report.changes, "Synced {n} change.", "Synced {n} changes.")] if report.changes else []
    if conflicts := sum(len(scope.conflicts) for scope in report.scopes):
        parts.append(tr_count(conflicts, "{n} conflict was left as it is.", "{n} conflicts were left as they are."))
    if problems := len(report.problems) + sum(len(scope.problems) for scope in report.scopes):
        parts.append(tr_count(problems, "{n} problem needs you.", "{n} problems need you."))
    if stepped := len({pack for scope in report.scopes if scope.changes for pack in scope.stepped_down}):
        parts.append(
            tr_count(stepped, "{n} pack stepped down to fit the budget.", "{n} packs stepped down to fit the budget.")
        )
    parts += list(dict.fromkeys(note.message for scope in report.scopes for note in scope.notes))[:2]
    if not parts and not any(scope.in_sync for scope in report.scopes):
        return tr("There is nothing to deliver yet. Switch on a tool and a pack.")
    return " ".join(parts) or tr("Everything was in sync already.")


def trouble(problems: Iterable[Problem]) -> str:
    """Without advice that is meant for the command line."""
    return "\n".join(
        (f"{shown(one.path)}: " if one.path else "")
        + one.message
        + ("" if not one.fix or "`skm" in one.fix or "`--" in one.fix else f" {one.fix}")
        for one in problems
    )


def local_time(logged: str) -> str:
    return datetime.fromisoformat(logged).astimezone().strftime("%Y-%m-%d %H:%M")


def some(names: list[str], most: int = 3) -> str:
    """A shortened list, such as `a, b, c +4`."""
    return ", ".join(names[:most]) + (f" +{len(names) - most:,}" if len(names) > most else "")
