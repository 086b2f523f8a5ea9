"""The audit log, and undoing what it records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from skills_manager.adapters import ids
from skills_manager.base.command_hints import command_hint
from skills_manager.base.language import tr
from skills_manager.base.paths import project_file, real
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.delivery.built_ins import format_1
from skills_manager.delivery.built_ins.connections import Connections
from skills_manager.hub.workspace import Workspace
from skills_manager.settings.files import tool_id
from skills_manager.sync import facts, runs, undo_steps
from skills_manager.sync.owners import is_pack
from skills_manager.sync.records import Run, Step, Toggle
from skills_manager.sync.state import State
from skills_manager.sync.writer import Writer


class Filter(NamedTuple):
    scope: str | None = None
    pack: str | None = None
    tool: str | None = None
    since: str = ""
    """A time in UTC as the log writes it. `until` is the first that is left out."""
    until: str = ""

    @property
    def narrows(self) -> bool:
        """Whether it picks among a run's steps, and not only among runs."""
        return bool(self.scope or self.pack or self.tool)

    def admits(self, item: Step | Toggle) -> bool:
        pack, tool = self.pack and ids.from_name(self.pack), self.tool and tool_id(self.tool)
        if isinstance(item, Toggle):
            named: list[tuple[str, tuple[str, ...]]] = [(item.pack, (item.tool,))]
        else:
            named = [(part.pack, part.tools) for part in item.parts]
        fits = not (pack or tool) or any(pack in (None, packs) and tool in (None, *tools) for packs, tools in named)
        return fits and self.scope in (None, item.scope)


class Logged(NamedTuple):
    """A run in the log, and whether it has been undone."""

    run: Run
    """With only the steps and toggles that the filter admits."""
    undone: bool
    in_part: bool
    """Whether the undo left something, so that it can be tried again."""

    @property
    def packs(self) -> list[str]:
        named = [
            *(toggle.pack for toggle in self.run.toggles),
            *(part.pack for step in self.run.steps for part in step.parts),
        ]
        return [pack for pack in dict.fromkeys(named) if pack and is_pack(pack)]

    @property
    def scopes(self) -> list[str]:
        named = [*(toggle.scope for toggle in self.run.toggles), *(step.scope for step in self.run.steps)]
        return list(filter(None, dict.fromkeys(named)))


class Undone(NamedTuple):
    run: Run
    files: int
    left: list[Problem]


def _logged(workspace: Workspace) -> Iterator[Logged]:
    in_part: dict[int, bool] = {}
    for run in workspace.state.audit.runs():
        if run.id not in in_part:
            in_part.setdefault(run.undoes, run.in_part)
        was_rolled_back = run.interrupted and not run.steps
        yield Logged(run, was_rolled_back or run.id in in_part, in_part.get(run.id, False))


def log(wanted: Filter, limit: int | None = None) -> list[Logged]:
    """The runs that match a filter, newest first."""
    found: list[Logged] = []
    with Workspace.reading() as workspace:
        for run, undone, in_part in _logged(workspace):
            if len(found) == limit:
                break
            if run.time >= wanted.since and (not wanted.until or run.time < wanted.until):
                if wanted.narrows:
                    steps, toggles = list(filter(wanted.admits, run.steps)), list(filter(wanted.admits, run.toggles))
                    run = msgspec.structs.replace(run, steps=steps, toggles=toggles)
                if run.steps or run.toggles or not wanted.narrows:
                    found.append(Logged(run, undone, in_part))
    return found


def verify() -> tuple[int, list[Problem]]:
    """How many entries there are, and where the chain is broken."""
    with Workspace.reading() as workspace:
        return workspace.state.audit.verify(runs.last_run(workspace.state), workspace.state.get(facts.LOG_BEGINS_AFTER))


def can_undo(run: Run) -> bool:
    switches = any(toggle.change == "kept" for toggle in run.toggles)
    return bool(run.steps or run.choices or switches) and run.action not in ("stop", "resume")


def undo(run_id: int | None = None) -> Undone:
    """Takes a run back.

    With no id, it is the newest run that is neither undone nor an undo itself. Undoing an undo redoes its run.
    """
    # Not `Workspace.writing`: undo has to work when the settings are what is broken.
    with Workspace.reading(create=True) as workspace, runs.running(workspace.state, "undo") as into:
        run = _last_to_undo(workspace) if run_id is None else _named_to_undo(workspace, run_id)
        left = undo_steps.take_back(run, into)
        if before := workspace.state.get(facts.SYNCED_BEFORE, str(run.id)):
            note_synced(into, mark_synced(workspace.state, before))
        _follow_project_files(workspace, into.run)
        if any(step.path == real(workspace.paths.config) and not step.after for step in into.run.steps):
            workspace.state.put(facts.HAD_CONFIG, False)
        if run.action in format_1.ACTIONS and not run.choices:
            _follow_connections(workspace, into.run)
        return Undone(run, len(into.run.steps), left)


def _last_to_undo(workspace: Workspace) -> Run:
    newest = expected = runs.last_run(workspace.state).id
    for run, undone, _ in _logged(workspace):
        if run.id < expected:
            break
        # After Ctrl+C, `undo` means the run that was cut short, even though that is taken back already.
        was_just_cut_short = run.id == newest and run.interrupted and run.action != "undo"
        if was_just_cut_short or (can_undo(run) and not undone and not run.undoes):
            return run
        expected = run.id - 1
    if expected:
        message = tr("The log has lost change {id}, which is the one to undo. Nothing was changed.", id=expected)
        raise Problem(
            message,
            path=workspace.state.audit.path,
            fix=command_hint(
                "`skm undo RUN` takes back an earlier one.", in_app=tr("Choose an earlier change in Activity.")
            ),
        )
    raise Problem(tr("There is nothing to undo."))


def _named_to_undo(workspace: Workspace, run_id: int) -> Run:
    found = next((logged for logged in _logged(workspace) if logged.run.id == run_id), None)
    if not found:
        raise UsageProblem(tr("There is no change {id}.", id=run_id), fix=command_hint("`skm log` lists them."))
    if not can_undo(found.run):
        raise UsageProblem(
            tr("Change {id} ({action}) can't be undone.", id=run_id, action=found.run.action),
            fix=command_hint("For the stop, use `skm stop` and `skm resume`."),
        )
    if found.undone and not found.in_part:
        raise UsageProblem(tr("Change {id} is undone already.", id=run_id))
    return found.run


def mark_synced(state: State, synced: dict[str, bool]) -> dict[str, bool]:
    """Sets which scopes the watcher and the emergency stop cover. Returns how it was, for `note_synced`."""
    before = {scope_id: state.ledger(scope_id).synced for scope_id in synced}
    for scope_id, value in synced.items():
        state.ledger(scope_id).synced = value
    return before


def note_synced(run: Writer, before: dict[str, bool]) -> None:
    """Stores what `mark_synced` returned, so that an undo can restore it.

    Call it only for a run that will be logged: otherwise the next run gets the same id.
    """
    run.state.put(facts.SYNCED_BEFORE, before, str(run.run.id))


def _follow_project_files(workspace: Workspace, run: Run) -> None:
    """A project whose settings an undo removes is forgotten, and registered again by the redo."""
    for step in run.steps:
        if step.path == project_file(step.scope) and not (step.before and step.after):
            if step.after:
                workspace.remember_project(step.scope)
            else:
                workspace.projects.pop(step.scope, None)
            workspace.save_projects()


def _follow_connections(workspace: Workspace, run: Run) -> None:
    """A run of format 1 did not record that it made or ended a connection, so the files have to tell."""
    for scope_id in {step.scope for step in run.steps if step.scope}:
        ours = Connections(workspace.toolbox, workspace.paths, scope_id)
        format_1.claim(workspace.state, ours, {step.path for step in run.steps})
