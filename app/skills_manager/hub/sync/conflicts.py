"""The three ways out of a conflict: keep, adopt, overwrite."""

from __future__ import annotations

from itertools import groupby
from typing import Literal, NamedTuple

from skills_manager.base.language import tr
from skills_manager.base.paths import real, within
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.hub import history
from skills_manager.hub.sync import adopting
from skills_manager.hub.sync.scope_plan import Wishes, plan_scope
from skills_manager.hub.sync.syncing import sync_scopes, waits_for_the_user
from skills_manager.hub.views import Report
from skills_manager.hub.workspace import Workspace
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.records import Hold, Toggle
from skills_manager.sync.writer import Writer

Way = Literal["keep", "adopt", "overwrite"]


class Resolved(NamedTuple):
    conflicts: list[Conflict]
    problems: list[Problem]
    report: Report


def resolve(path: str, way: Way, *, scope_id: str | None = None, seen: Conflict | None = None) -> Resolved:
    """Every conflict at or under `path`; `FILE#ID` names one block. `seen` is the conflict that the user looked at."""
    with Workspace.writing(f"resolve {way}") as (workspace, run):
        found = _find(workspace, path, scope_id, way)
        if seen and [conflict.theirs for _, conflict in found] != [seen.theirs]:
            raise Problem(tr("It changed since you looked at it."), path=seen.path, fix=tr("Look again."))
        problems: list[Problem] = []
        done: list[tuple[str, Conflict]] = []
        for _, group in groupby(found, key=lambda pair: (pair[0], pair[1].key)):
            item = list(group)
            try:
                _settle(workspace, run, item[0][0], [conflict for _, conflict in item], way)
                done += item
            except Problem as problem:
                problem.path = problem.path or item[0][1].path
                problems.append(problem)
        report = Report() if way == "keep" or not done else _deliver(workspace, run, done, way)
        handles = {conflict.handle for _, conflict in done}
        for scope in report.scopes:
            stuck = [conflict for conflict in scope.conflicts if conflict.handle in handles]
            problems += [Problem(c.message, path=c.path, line=c.line, fix=tr("Mend it by hand.")) for c in stuck]
            problems += [
                problem for problem in scope.problems if any(within(c.path, problem.path or "?") for _, c in done)
            ]
        failed = {problem.path for problem in problems}
        return Resolved(
            [conflict for _, conflict in done if way == "keep" or conflict.path not in failed], problems, report
        )


def _find(workspace: Workspace, path: str, scope_id: str | None, way: Way) -> list[tuple[str, Conflict]]:
    file, mark, block = path.rpartition("#")
    folder, _, name = path.replace("\\", "/").rstrip("/").rpartition("/")
    # The last name may be a link that stands in our way, and so be the conflict itself.
    places = {real(path), f"{real(folder or '.')}/{name}"}
    found = []
    for scope in workspace.scope_ids(scope_id):
        planned = plan_scope(workspace, scope)[1]
        plan = planned and planned.plan
        for conflict in plan.conflicts + plan.kept if plan else ():
            named = any(
                within(spelling, place) for place in places for spelling in (conflict.path, real(conflict.path))
            )
            # A whole folder stands for its open conflicts. What was kept has to be named.
            if plan and conflict in plan.kept and way != "keep":
                named = named and any(
                    within(place, real(plan.root + "/" + conflict.key.partition("#")[0])) for place in places
                )
            if named or (mark and conflict.handle == f"{real(file)}#{block}"):
                found.append((scope, conflict))
    if not found:
        raise UsageProblem(tr("There is no conflict here."), path=path, fix=tr("`skm status` lists them."))
    return found


def _settle(workspace: Workspace, run: Writer, scope_id: str, conflicts: list[Conflict], way: Way) -> None:
    first = conflicts[0]
    if way == "keep":
        holds = workspace.state.ledger(scope_id).holds
        files = {*(holds[first.key].files if first.key in holds else ()), *(conflict.file for conflict in conflicts)}
        holds[first.key] = Hold(first.source, tuple(sorted(files)))
        run.run.toggles.append(Toggle(scope_id, "kept", first.pack, key=first.key))
    elif first.cause == "blocked" or (way == "adopt" and first.cause == "damaged"):
        fix = tr("Mend that first, or keep it as it is.")
        raise Problem(first.message, path=first.path, line=first.line, fix=fix)
    elif way == "adopt":
        history.record_scope(workspace, scope_id)
        run.must(adopting.adopt(workspace, scope_id, conflicts))
        history.record_new(workspace)


def _deliver(workspace: Workspace, run: Writer, done: list[tuple[str, Conflict]], way: Way) -> Report:
    """An adopted edit goes on to every synced scope. Nothing is written for other packs."""
    own = list(dict.fromkeys(scope for scope, _ in done))
    synced = workspace.state.synced_scopes() if way == "adopt" else set()
    others = [scope for scope in workspace.scope_ids() if scope in synced and scope not in own]
    others = [scope for scope in others if not waits_for_the_user(scope)]
    packs = {conflict.pack for _, conflict in done}
    overwrite = {conflict.handle: conflict.theirs for _, conflict in done}
    for scope, conflict in done:
        holds = workspace.state.ledger(scope).holds
        if conflict.key in holds and set(holds[conflict.key].files) <= {conflict.file}:
            del holds[conflict.key]
    return sync_scopes(workspace, run, own + others, Wishes(True, overwrite, only=None if "" in packs else packs))
