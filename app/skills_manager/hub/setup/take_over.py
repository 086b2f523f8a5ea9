"""Letting sync manage imported originals. One is removed only where its pack takes its place whole."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from typing import NamedTuple

from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.base import disk, working_tree
from skills_manager.base.boundary import Boundary
from skills_manager.base.language import tr
from skills_manager.base.paths import USER, join, read_text, real, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest
from skills_manager.delivery.outputs import outputs_of
from skills_manager.hub.scopes import toggles
from skills_manager.hub.sync import syncing
from skills_manager.hub.trust import approving
from skills_manager.hub.workspace import Workspace
from skills_manager.library import import_candidates
from skills_manager.library.import_candidates import Candidate
from skills_manager.selection.scope import Scope, WhatIf
from skills_manager.sync import writer
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.records import Part, Step
from skills_manager.sync.writer import Batch, Write, Writer


class _Original(NamedTuple):
    candidate: Candidate
    pack: str
    readers: list[str]

    @property
    def path(self) -> str:
        return os.path.dirname(self.candidate.source) if self.candidate.kind == "skill" else self.candidate.source


def take_over(
    workspace: Workspace, run: Writer, became: list[tuple[Candidate, str]]
) -> tuple[list[tuple[Candidate, str]], list[Problem]]:
    """Returns the originals that are managed now, and why the others were left."""
    taken: list[tuple[Candidate, str]] = []
    notes: list[Problem] = []
    by_scope: dict[str, list[_Original]] = defaultdict(list)
    for candidate, pack in became:
        scope_id, readers = _locate(workspace, candidate)
        by_scope[scope_id].append(_Original(candidate, pack, readers))
    for scope_id, originals in by_scope.items():
        left = {one.path: reason for one in originals if (reason := _reason_to_leave(workspace, one))}
        private = tr("git ignores it, and its pack would be committed. `skm enable ID --personal` keeps a pack to you.")
        if scope_id != USER:
            boundary, outside = Boundary(scope_id), tr("a link leads to it from outside the project.")
            # Allowed links may be read through, but what lies behind them is never removed.
            left |= {one.path: outside for one in originals if not boundary.lets(os.path.dirname(one.path))}
            for one in originals:
                if one.pack in workspace.library.packs and workspace.library.packs[one.pack].info.personal:
                    left.setdefault(one.path, tr("its pack is personal, and would reach nobody else."))
            in_reach = [one.path for one in originals if left.get(one.path) != outside]
            left |= dict.fromkeys(working_tree.ignored(scope_id, in_reach), private)
        if originals := [one for one in originals if one.path not in left]:
            try:
                done = _in_scope(workspace, run, workspace.register(scope_id, run), originals, left)
                taken += [(one.candidate, one.pack) for one in done]
            except Problem as problem:
                notes.append(problem)
        notes += [Problem(tr("Not taken over: {reason}", reason=reason), path=path) for path, reason in left.items()]
    return taken, notes


def _locate(workspace: Workspace, candidate: Candidate) -> tuple[str, list[str]]:
    """The scope that an original is in, and the tools that read it there: first the one whose own place it is."""
    toolbox, path = workspace.toolbox, candidate.source
    found: list[tuple[str, int, str]] = []
    for user in (True, False):
        for tool in toolbox.tools:
            places = toolbox.native_places(tool, user=user)
            own = {*places.skills[:1], *places.commands, *(rule.path.partition("/{id}")[0] for rule in places.rules)}
            for place in places.all_read():
                if user and within(path, place):
                    found.append((USER, place not in own, tool))
                elif not user and f"/{place}/" in f"{path}/" and (place[0] == "." or candidate.kind == "shared"):
                    root = real(f"{path}/".rpartition(f"/{place}/")[0])
                    if _is_project(workspace, root, place):
                        found.append((root, place not in own and place != "CLAUDE.md", tool))
        if found:
            scope = min((scope for scope, _, _ in found), key=len)
            found.sort(key=lambda one: (not (toolbox.tools[one[2]].verified or toolbox.detected(one[2])), one[1]))
            return scope, [tool for where, _, tool in found if where == scope]
    return "", []


def _is_project(workspace: Workspace, root: str, place: str) -> bool:
    """An `AGENTS.md` in a sub-folder is for that folder alone, which no pack can be."""
    if root in workspace.projects or os.path.exists(f"{root}/.git"):
        return root != workspace.paths.home
    above = [root[: found.start()] for found in re.finditer("/", root)]
    inside = any(
        folder in workspace.projects or (folder != workspace.paths.home and os.path.exists(f"{folder}/.git"))
        for folder in above
    )
    return not inside and root != workspace.paths.home and not os.path.basename(root).startswith(".")


def _reason_to_leave(workspace: Workspace, one: _Original) -> str:
    stored = workspace.library.packs.get(one.pack)
    if not one.readers or not one.candidate.original or not one.candidate.pack:
        return tr("it is in no place that a tool reads.")
    if not stored or import_candidates.fingerprint(stored.pack) != import_candidates.fingerprint(one.candidate.pack):
        return tr("it differs from the pack '{pack}'.", pack=one.pack)
    if os.path.exists(f"{one.path}/.git"):
        return tr("it is a git repository of its own.")
    if one.candidate.kind == "shared" and re.search(r"^@\S|\s@[\w~./-]*[./]\w", one.candidate.pack.instructions, re.M):
        return tr("its `@file` imports would not work from another place.")
    return ""


def _in_scope(
    workspace: Workspace, run: Writer, scope: Scope, originals: list[_Original], left: dict[str, str]
) -> list[_Original]:
    while True:
        originals = [one for one in originals if one.path not in left]
        tools = list(scope.named_tools)
        for one in originals:
            tools += [] if set(one.readers) & set(tools) else one.readers[:1]
        if not (reasons := _reasons_from_trial(workspace, scope, originals, tools)):
            break
        left |= reasons
    if not originals:
        return []
    removals = {real(os.path.dirname(one.path)) + "/" + os.path.basename(one.path): one for one in originals}
    batches = {path: _removal(workspace, scope.id, one) for path, one in removals.items()}
    for tool in workspace.toolbox.tools.values() if scope.is_user else ():
        for folder in filter(os.path.isdir, (workspace.toolbox.expand(tool, path) for path in tool.detect)):
            workspace.state.mark_empty(real(folder))  # emptied and cleared away, its tool would seem uninstalled
    run.apply(list(batches.values()))
    left |= {removals[path].path: str(batch.error) for path, batch in batches.items() if batch.error}
    done = [one for one in originals if one.path not in left]
    if new_tools := [tool for tool in tools if tool not in scope.named_tools]:
        toggles.switch_tools_in(workspace, run, scope.id, new_tools, True)
    # They are in use already, so a gate that held them now would take them away.
    packs = [scope.packs[pack] for pack in dict.fromkeys(one.pack for one in done)]
    approving.grant(workspace, run, scope.id, [stored for stored in packs if scope.hold_of(stored)])
    toggles.switch_packs_in(workspace, run, scope.id, [one.pack for one in done], True)
    report = syncing.sync_scopes(workspace, run, [scope.id]).scopes[0]
    troubles: list[Problem | Conflict] = [*report.problems, *report.conflicts]
    trouble = {item.pack: item.message for item in troubles}
    way_back = tr("`skm undo` brings it back.")
    left |= {one.path: f"{trouble[one.pack]} {way_back}" for one in done if one.pack in trouble}
    return [one for one in done if one.path not in left]


def _reasons_from_trial(
    workspace: Workspace, scope: Scope, originals: list[_Original], tools: list[str]
) -> dict[str, str]:
    """Tries the delivery out, and says for each original why a tool would end up with less than it had."""
    packs = tuple(scope.packs[one.pack] for one in originals if one.pack in scope.packs)
    released = set() if scope.stopped else scope.packs.keys() - scope.quarantined
    trial = scope.what_if(WhatIf(tuple(tools), packs, released))
    delivery = outputs_of(trial, workspace.renderer(f"{scope.id} preview"))
    folders = {join(scope.root, wanted.address.path) for wanted in delivery.wanted}
    reasons = {}
    for one in originals:
        fitted = delivery.fitted.get(one.pack)
        if not fitted:
            reasons[one.path] = tr("its pack is not delivered here.")
        elif fitted.chosen.load == "always" and not fitted.length.is_whole:
            reasons[one.path] = tr(
                "its text would not fit `max_inject_tokens`. Raise that, or import it with `--split`."
            )
        elif (
            one.candidate.kind == "skill"
            and one.path not in folders
            and not os.path.islink(one.path)
            and _has_more(one)
        ):
            reasons[one.path] = tr(
                "its folder also holds secrets, links or installed packages, which would stay behind."
            )
    return reasons


def _has_more(one: _Original) -> bool:
    extra = {f"{one.path}/{name}" for name in disk.walk(one.path)} - one.candidate.original.keys()
    return bool(extra or one.candidate.notes) or any(
        os.path.exists(f"{one.path}/{name}") for name in ("node_modules", ".venv")
    )


def _removal(workspace: Workspace, scope_id: str, one: _Original) -> Batch:
    if os.path.islink(one.path):  # what it leads to is someone else's, and stays
        return Batch([writer.move(one.path, workspace.state.aside(one.path), scope_id, one.pack)])
    steps = [
        Step(scope_id, real(path), was, users=True, parts=(Part(one.pack),))
        for path, was in one.candidate.original.items()
        if not os.path.islink(path)
    ]
    if one.candidate.kind == "shared":
        ours = "\n".join(block.text for block in MarkedText(read_text(one.path) or "").blocks).encode()
        steps[0].after = digest(ours) if ours else ""
        return Batch([Write(steps[0], ours or None)])
    return Batch([Write(step) for step in steps])
