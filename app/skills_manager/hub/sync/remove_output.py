"""Taking our output away without working out what a scope should hold: for `uninstall`, the stop, and old worktrees.

It needs no settings. Where they can't be read, the ledger and the version headers still say what is ours.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from skills_manager.adapters import headers
from skills_manager.adapters.documents.marked_text import SharedFile
from skills_manager.base.paths import USER, join
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.delivery import user_edits
from skills_manager.hub.sync.scope_plan import request_for, staging_place
from skills_manager.hub.workspace import Workspace
from skills_manager.sync import planner
from skills_manager.sync.plan import Plan, Request
from skills_manager.sync.records import Kind
from skills_manager.sync.writer import Writer


def nothing_wanted(workspace: Workspace, scope_id: str) -> Request:
    packs, toolbox, user = workspace.library.packs, workspace.toolbox, scope_id == USER
    tools: tuple[str, ...] = ()
    places: dict[tuple[Kind, str], None] = {}
    with contextlib.suppress(Problem):
        scope = workspace.scope(scope_id)
        packs, tools, toolbox = scope.packs, scope.tools, scope.toolbox
    for tool in toolbox.tools:
        with contextlib.suppress(Problem):
            for found in (toolbox.native_places(tool, user=user), toolbox.places(tool, user=user)):
                # A `skills/` at the top of a project is one tool's place, but more often the user's own work.
                roots = [root for root in found.skills if user or tool in tools or root.startswith(".")]
                places |= {("folder", f"{root}/{{id}}"): None for root in roots}
                places |= {("file" if "{id}" in rule.path else "block", rule.path): None for rule in found.rules}
    request = request_for(workspace, scope_id, {key: stored.info for key, stored in packs.items()})
    request.places = list(places)
    written_outside = filter(os.path.isabs, workspace.state.ledger(scope_id).entries)
    request.boundary = request.boundary._replace(allowed=(*request.boundary.allowed, *written_outside))
    return request


def withdraw(workspace: Workspace, request: Request, run: Writer | None) -> Plan:
    """With no `run`, it is only planned."""
    plan = planner.make_plan(request, workspace.state)
    if run:
        planner.apply(plan, run, staging_place(workspace, request.scope), None, mark_synced=False)
    return plan


def output_on_disk(request: Request) -> Iterator[tuple[str, str]]:
    """Each file in the request's places that has a header of ours, with the header's id. No ledger is asked."""
    for kind, pattern in request.places:
        path = join(request.root, pattern)
        if kind == "block":
            yield from ((path, block.id) for block in SharedFile(_text(request, path)).blocks)
            continue
        folder = os.path.dirname(path)
        for name in os.listdir(folder) if os.path.isdir(folder) and request.boundary.lets(folder) else ():
            file = f"{folder}/{name}/SKILL.md" if kind == "folder" else f"{folder}/{name}"
            stamp = headers.find(clean(_text(request, file)))
            # A copy of our output under another name is the user's own.
            if stamp and stamp.pack == name.partition(".")[0]:
                yield file, stamp.pack


def _text(request: Request, path: str) -> str:
    try:
        return request.boundary.read_text(path) or ""
    except Problem:
        return ""


def forget_removed_worktrees(workspace: Workspace, run: Writer) -> None:
    """All that is left of one is its block in the repository's `info/exclude`."""
    for worktree in workspace.removed_worktrees():
        withdraw(workspace, request_for(workspace, worktree, {}), run)
        workspace.state.forget(worktree)
        user_edits.remember(workspace.state, worktree, None)
        del workspace.projects[worktree]
        workspace.save_projects()
