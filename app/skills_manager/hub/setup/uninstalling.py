"""Removing all that we delivered, as one run. Edited files, the library and the projects' settings stay."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from skills_manager.base.language import tr
from skills_manager.base.paths import USER, within
from skills_manager.base.problem import Problem
from skills_manager.delivery.built_ins import connections
from skills_manager.hub.sync import activity, remove_output
from skills_manager.hub.workspace import Workspace
from skills_manager.sync.writer import Writer


@dataclass
class Removal:
    delivered: list[str] = field(default_factory=list)
    """Skill folders, rule files, and the shared files that lose our blocks."""
    connections: list[str] = field(default_factory=list)
    """The files that lose a hook or an MCP entry, and the login entry."""
    left: list[Problem] = field(default_factory=list)
    taken_over: list[str] = field(default_factory=list)
    """Packs that replaced skills of the user's own, which the tools then have no copy of."""
    run: int = 0

    @property
    def paths(self) -> list[str]:
        return [*self.delivered, *self.connections]


def preview() -> Removal:
    with Workspace.reading() as workspace:
        return _remove(workspace, None)


def uninstall() -> Removal:
    with Workspace.writing("uninstall") as (workspace, run):
        was_synced = activity.mark_synced(workspace.state, dict.fromkeys(workspace.scope_ids(), False))
        removal = _remove(workspace, run)
        if run.run.steps:
            removal.run = run.run.id
            activity.note_synced(run, was_synced)
        return removal


def _remove(workspace: Workspace, run: Writer | None) -> Removal:
    """Removes our output from every scope. With no `run`, it only reports what would go."""
    removal, packs = Removal(), set()
    for scope_id in workspace.scope_ids():
        if scope_id != USER and not os.path.isdir(scope_id):
            message = tr("This project's folder is gone, so nothing in it is removed.")
            removal.left.append(Problem(message, path=scope_id))
            continue
        try:
            workspace.scope(scope_id)
        except Problem as problem:  # its own packs are unknown then, so some of their output may be missed
            removal.left.append(problem)
        plan = remove_output.withdraw(workspace, remove_output.nothing_wanted(workspace, scope_id), run)
        for connection in connections.chosen_in(workspace.state, scope_id):
            if run:
                run.choose(connections.CHOSEN, None, connection.key)
        removal.delivered += dict.fromkeys(one.path for one in plan.changes if one.owner not in connections.OWNERS)
        removal.connections += dict.fromkeys(one.path for one in plan.changes if one.owner in connections.OWNERS)
        removal.left += [Problem(one.message, path=one.path) for one in (*plan.conflicts, *plan.kept)] + plan.problems
        packs |= {change.pack for change in plan.changes}
    removal.left = list({str(problem): problem for problem in removal.left}.values())
    removal.taken_over = sorted(packs & _taken_over(workspace))
    return removal


def _taken_over(workspace: Workspace) -> set[str]:
    """The packs that took over an original, found in the log: an import touches one for no other reason."""
    return {
        part.pack
        for run in workspace.state.audit.runs()
        if run.action == "import"
        for step in run.steps
        if (step.before or step.moved_to) and not within(step.path, workspace.paths.root)
        for part in step.parts
        if not part.key
    }
