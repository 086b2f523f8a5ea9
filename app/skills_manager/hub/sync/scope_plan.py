"""One scope's plan: what a sync would do there. Nothing is written."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from skills_manager.adapters.pack import PackInfo
from skills_manager.base.checkouts import checkout_of
from skills_manager.base.language import tr
from skills_manager.base.paths import PROJECT_FOLDER, USER, join, real
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.delivery import lockfile
from skills_manager.delivery.outputs import FINDER, Delivery
from skills_manager.hub.views import ScopeReport
from skills_manager.hub.workspace import Workspace
from skills_manager.selection.scope import Scope
from skills_manager.settings.lock import Lock
from skills_manager.sync import planner
from skills_manager.sync.plan import Overwrite, Plan, Request
from skills_manager.sync.records import Kind, Ledger


class Wishes(NamedTuple):
    unattended: bool = False
    """Whether what the user undid is to stay undone."""
    overwrite: Overwrite | None = None
    only: Collection[str] | None = None
    """Limits the writing to some packs."""


class Planned(NamedTuple):
    plan: Plan
    delivery: Delivery
    frozen: Collection[str]

    def lock(self, ledger: Ledger) -> Lock | None:
        """What the project's lock file should hold, once the plan is applied."""
        scope = self.delivery.scope
        return None if scope.is_user or scope.stopped else lockfile.current(scope, self.delivery, ledger, self.frozen)


def plan_scope(workspace: Workspace, scope_id: str, wishes: Wishes | None = None) -> tuple[ScopeReport, Planned | None]:
    """A scope that can't be planned stops no other: its report says why."""
    if workspace.is_on_a_branch_without_us(scope_id):
        note = Problem(tr("What is checked out here has no settings of ours, so it is left alone."), path=scope_id)
        return ScopeReport(scope_id, scope_id, notes=[note]), None
    try:
        return _plan_despite_holds(workspace, workspace.scope(scope_id), wishes or Wishes())
    except UsageProblem:
        raise
    except Problem as problem:
        return ScopeReport(scope_id, scope_id, problems=[problem]), None


def _plan_despite_holds(workspace: Workspace, scope: Scope, wishes: Wishes) -> tuple[ScopeReport, Planned]:
    """A held pack whose output came with the clone needs no approval, as long as nothing of it has to be written."""
    came_with_clone = {
        key
        for key in scope.held.keys() & scope.lock.packs.keys()
        if scope.packs[key].library and scope.packs[key].info.content == scope.lock.packs[key].hash
    }
    while came_with_clone:
        trial = dataclasses.replace(scope)
        trial.held = {key: hold for key, hold in scope.held.items() if key not in came_with_clone}
        workspace.state.store()
        report, planned = _plan(workspace, trial, wishes)
        touched = {change.pack for change in planned.plan.changes} | {one.pack for one in planned.plan.conflicts}
        if came_with_clone.isdisjoint(touched):
            text = tr("Its files are in sync. The hook, prompt text and MCP leave it out until it is approved.")
            report.notes += [Problem(text, path=scope.packs[key].folder, pack=key) for key in sorted(came_with_clone)]
            return report, planned
        workspace.state.release(scope.id)
        came_with_clone -= touched
    return _plan(workspace, scope, wishes)


def _plan(workspace: Workspace, scope: Scope, wishes: Wishes) -> tuple[ScopeReport, Planned]:
    report, ledger = ScopeReport(scope.id, scope.id), workspace.state.ledger(scope.id)
    frozen = _frozen(workspace, scope, ledger, report)
    delivery = Delivery(scope, workspace.renderer(scope.id), frozen)
    _describe(report, scope, delivery)
    request = request_for(workspace, scope.id, {key: stored.info for key, stored in scope.packs.items()})
    request.wanted, request.frozen = delivery.wanted, frozen
    if wishes.only is not None:
        everyone = {*(wanted.id for wanted in request.wanted), *(one.pack for one in ledger.entries.values())}
        request.frozen = frozen | (everyone | request.known.keys()) - set(wishes.only)
    request.spared = {*scope.chosen, *scope.inherited} if scope.lacks_a_tool else delivery.unrendered
    request.places = _places(workspace, scope, delivery, ledger)
    request.boundary = request.boundary._replace(allowed=(*request.boundary.allowed, *_moved_out(delivery)))
    request.past_texts = partial(_past_texts, workspace, scope)
    request.overwrite, request.unattended = wishes.overwrite or {}, wishes.unattended
    return report, Planned(planner.make_plan(request, workspace.state), delivery, request.frozen)


def request_for(workspace: Workspace, scope_id: str, packs: dict[str, PackInfo]) -> Request:
    """A request that wants nothing yet, with the places that no plan may touch."""
    without_files = {key: PackInfo(key, "", "", "") for key in (FINDER, *workspace.dismissed)}
    request = Request(scope_id, workspace.paths.home if scope_id == USER else scope_id, [], without_files | packs)
    request.protected = [real(workspace.paths.skills), workspace.paths.state, *workspace.library.links]
    if scope_id != USER:
        request.protected += [f"{scope_id}/{PROJECT_FOLDER}", f"{scope_id}/.git"]
    request.boundary = workspace.boundary(scope_id)
    return request


def staging_place(workspace: Workspace, scope_id: str) -> str:
    """A folder of ours on the scope's file system."""
    return workspace.paths.root if scope_id == USER else f"{scope_id}/{PROJECT_FOLDER}"


def _past_texts(workspace: Workspace, scope: Scope, pack: str) -> Iterator[str]:
    backups = workspace.state.backups
    versions = [version for catalog in scope.catalogs for version in backups.versions(catalog.library, pack)]
    for key in dict.fromkeys(key for version in versions[::-1] for key, _ in version.files.values()):
        if isinstance(content := backups.get(key), bytes):
            yield content.decode(errors="replace")
        elif content and os.path.getsize(content.path) <= MAX_TEXT_BYTES:
            yield b"".join(content.chunks()).decode(errors="replace")


def _moved_out(delivery: Delivery) -> list[str]:
    """Places outside the project that the user's own `output_dir` names."""
    named = [
        path for places in delivery.layout.places.values() for path in (*places.skills, *(r.path for r in places.rules))
    ]
    return [real(join(delivery.scope.root, path.partition("/{id}")[0])) for path in named if path.startswith("../")]


def _describe(report: ScopeReport, scope: Scope, delivery: Delivery) -> None:
    report.root, report.tools, report.budget = scope.root, scope.tools, scope.budget
    report.tokens = {tool: delivery.meter.tokens[tool] for tool in scope.tools}
    report.stepped_down = {key: fitted.level for key, fitted in delivery.fitted.items() if fitted.stepped_down}
    report.listing = delivery.listing()
    supplied = _supplied_by_git(scope)
    report.problems += [problem for problem in scope.problems() if problem.pack not in supplied] + delivery.problems
    report.notes += scope.rivalry.alerts
    for fitted in delivery.fitted.values():
        if fitted.chosen.stored.kept_back or fitted.chosen.stored.listing.left_out:
            report.notes += fitted.chosen.stored.left_out()
    if not scope.tools and any(chosen.reason != "core" for chosen in scope.chosen.values()):
        fix = tr("Run `skm tools enable TOOL {scope}`.", scope="--user" if scope.is_user else "--project DIR")
        report.notes.append(Problem(tr("No tool is switched on here, so its packs go nowhere."), fix=fix))


def _supplied_by_git(scope: Scope) -> set[str]:
    """The locked packs that a worktree has the output of. Nobody should have to install them in each."""
    checkout = checkout_of(scope.root) if scope.missing and not scope.is_user else None
    is_worktree = checkout and checkout.is_added_worktree
    return {key for key in scope.missing if is_worktree and lockfile.holds_output_of(scope, key)}


def _frozen(workspace: Workspace, scope: Scope, ledger: Ledger, report: ScopeReport) -> set[str]:
    """The packs whose output stays as it is, because we can't tell what it should be."""
    delivered = {entry.pack for entry in ledger.entries.values() if "." not in entry.pack} - {FINDER}
    broken = {key for catalog in scope.catalogs for key in catalog.broken} - scope.packs.keys()
    named = {*scope.reasons, *(scope.user.reasons if scope.user else ())}
    frozen = {key for key in broken if key in named or key not in workspace.dismissed}
    frozen |= scope.held.keys()
    frozen |= {
        key
        for key in scope.missing
        if key in scope.lock.packs
        and (scope.lock.packs[key].source or key not in delivered or key in scope.library.packs)
    }
    if scope.stopped:  # what can't be read is withdrawn too
        return frozen & scope.core
    if scope.missing_sets:
        frozen |= delivered - scope.chosen.keys() - scope.inherited.keys()
    gone = delivered - scope.packs.keys() - broken - frozen - workspace.dismissed
    unreadable = any(not problem.pack for catalog in scope.catalogs for problem in catalog.problems)
    if gone and (unreadable or broken or not scope.packs or len(gone) > max(2, len(delivered) // 2)):
        frozen |= gone
        if not broken:
            names = " ".join(sorted(gone)[:5]) + (" ..." if len(gone) > 5 else "")
            message = tr("{n} delivered pack(s) vanished from the library, so their output stays.", n=len(gone))
            fix = tr("Bring the library back, or confirm with `skm remove {names}`.", names=names)
            report.problems.append(Problem(message, path=workspace.paths.skills, fix=fix))
    return frozen


def _places(workspace: Workspace, scope: Scope, delivery: Delivery, ledger: Ledger) -> list[tuple[Kind, str]]:
    """With no ledger to say which tools were on before, every tool's places are searched."""
    toolbox = workspace.toolbox
    everywhere = list(delivery.layout.places.values())
    if not (ledger.synced and ledger.entries):
        everywhere += [toolbox.native_places(tool, user=scope.is_user) for tool in toolbox.tools]
    found: dict[tuple[Kind, str], None] = {}
    # A `skills/` at the top of a project is one tool's place, but more often the user's own work.
    everywhere = [
        places
        for n, places in enumerate(everywhere)
        if n < len(scope.tools) or all(root[0] in "./" or ":" in root for root in places.skills)
    ]
    for places in everywhere:
        found |= {("folder", f"{root}/{{id}}"): None for root in places.skills}
        found |= {("file" if "{id}" in rule.path else "block", rule.path): None for rule in places.rules}
    return list(found)
