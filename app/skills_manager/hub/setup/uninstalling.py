"""Removing all that we delivered, as one run. Edited files, the library and the projects' settings stay."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.paths import USER, read_text, within
from skills_manager.base.problem import Problem
from skills_manager.hub.app.autostart import Autostart
from skills_manager.hub.routing import hook_settings, mcp_settings
from skills_manager.hub.sync import activity, remove_output
from skills_manager.hub.workspace import Workspace
from skills_manager.sync.writer import Batch, Writer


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
    """With no `run`, nothing is written."""
    removal, packs = Removal(), set()
    edits: list[Callable[[], Batch]] = []
    for scope_id in workspace.scope_ids():
        if scope_id != USER and not os.path.isdir(scope_id):
            removal.left.append(
                Problem(tr("This project's folder is gone, so nothing in it is removed."), path=scope_id)
            )
            continue
        plan = remove_output.withdraw(workspace, remove_output.nothing_wanted(workspace, scope_id), run)
        removal.delivered += dict.fromkeys(change.path for change in plan.changes)
        removal.left += [Problem(one.message, path=one.path) for one in (*plan.conflicts, *plan.kept)] + plan.problems
        packs |= {change.pack for change in plan.changes}
        edits += _connections(workspace, scope_id)
    edits.append(partial(Autostart().change, False))
    # One after another, since a hook and a server may share a file.
    for edit in edits:
        try:
            batch = edit()
            if run:
                run.must(batch)
            removal.connections += [write.step.path for write in batch.writes]
        except (OSError, Problem) as error:
            removal.left.append(error if isinstance(error, Problem) else Problem.from_os(error))
    removal.connections = list(dict.fromkeys(removal.connections))
    removal.left = list({str(problem): problem for problem in removal.left}.values())
    removal.taken_over = sorted(packs & _taken_over(workspace))
    return removal


def _connections(workspace: Workspace, scope_id: str) -> Iterator[Callable[[], Batch]]:
    """Hooks first: a file that holds nothing else then goes with its server entry."""
    for tool in hook_settings.TOOLS:
        yield partial(_without_hook, workspace, tool, scope_id)
    for tool, client in mcp_settings.TOOLS.items():
        if scope_id == USER or client.project:
            yield partial(_without_server, workspace, tool, scope_id)


def _without_hook(workspace: Workspace, tool: str, scope_id: str) -> Batch:
    path = hook_settings.settings_file(workspace, tool, scope_id)
    if " hook run" not in (read_text(path) or ""):  # a broken file without us in it is not ours to report
        return Batch([])
    return hook_settings.edit(workspace, tool, path, scope_id, False)


def _without_server(workspace: Workspace, tool: str, scope_id: str) -> Batch:
    path = mcp_settings.settings_file(workspace, tool, scope_id)
    if not (found := disk.read(path)) or mcp_settings.NAME.encode() not in disk.whole(path, found):
        return Batch([])
    return mcp_settings.ClientSettings(workspace, tool, scope_id).removal()


def _taken_over(workspace: Workspace) -> set[str]:
    """An import touches an original only to take it over."""
    return {
        part.pack
        for run in workspace.state.audit.runs()
        if run.action == "import"
        for step in run.steps
        if (step.before or step.moved_to) and not within(step.path, workspace.paths.root)
        for part in step.parts
        if not part.key
    }
