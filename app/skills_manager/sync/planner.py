"""From what a scope should hold to a plan, and from a plan to the disk."""

from __future__ import annotations

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator

from skills_manager.base.problem import Problem
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.plan import Plan, Request, Wanted
from skills_manager.sync.plan_context import Planning
from skills_manager.sync.plan_entries import SharedItem
from skills_manager.sync.plan_files import FileItem, is_current
from skills_manager.sync.records import Kind
from skills_manager.sync.state import State
from skills_manager.sync.writer import Progress, Writer


def make_plan(request: Request, state: State) -> Plan:
    planning = Planning(request, state)
    entries, holds = planning.ledger.entries, planning.ledger.holds
    done: set[str] = set()
    shared: dict[str, dict[str, Wanted]] = defaultdict(dict)
    for wanted in request.wanted:
        key = planning.key(wanted.path)
        if wanted.kind == "block":
            shared[planning.follow(key)].setdefault(wanted.id, wanted)
        elif key in done or wanted.id in request.frozen:
            done.add(key)
        elif key not in holds and is_current(planning.path(key), entries.get(key), wanted):
            planning.plan.in_sync += 1
            done.add(key)
        else:
            _plan_files(planning, key, wanted.kind, wanted.id, wanted, done)
    listed: dict[str, list[str]] = defaultdict(list)
    for key, entry in list(entries.items()):
        if entry.kind == "block":
            listed[planning.follow(key.rpartition("#")[0])].append(entry.pack)
        elif key not in done and entry.pack not in request.frozen:
            _plan_files(planning, key, entry.kind, entry.pack, None, done)
    for key, kind, pack in _strays(planning, done):
        _plan_files(planning, key, kind, pack, None, done)
    unlisted = [planning.follow(planning.key(path)) for kind, path in request.places if kind == "block"]
    for key in dict.fromkeys([*shared, *listed, *unlisted]):
        _plan_shared(planning, key, shared[key], listed[key])
    return planning.plan


def _strays(planning: Planning, done: set[str]) -> Iterator[tuple[str, Kind, str]]:
    """What stands under the name of a pack we have, though the ledger does not list it: its header may."""
    request = planning.request
    for kind, pattern in request.places:
        folder, _, name = pattern.rpartition("/")
        if (
            kind == "block"
            or not os.path.isdir(planning.path(folder))
            or not request.boundary.lets(planning.path(folder))
        ):
            continue
        prefix = planning.key(folder + "/") if folder else ""
        named = re.compile(re.escape(name).replace(r"\{id\}", r"([a-z0-9-]+)(?:\.\d+)?"))
        with contextlib.suppress(OSError):
            for found in os.listdir(planning.path(folder)):
                match = None if prefix + found in done else named.fullmatch(found)
                if match and request.knows(match[1]) and match[1] not in request.frozen:
                    yield prefix + found, kind, match[1]


def _plan_files(planning: Planning, key: str, kind: Kind, pack: str, wanted: Wanted | None, done: set[str]) -> None:
    done.add(key)
    if not wanted and pack in planning.request.spared:
        return
    try:
        resolved = planning.key(key)
        if os.path.lexists(planning.path(resolved)):
            resolved = planning.follow(resolved)
        if resolved != key:
            listed = planning.ledger.entries.pop(key, None)
            # A link is not a way to take another place's copy away.
            if resolved in done or not (wanted or listed):
                return
            done.add(resolved)
            if listed:
                planning.ledger.entries.setdefault(resolved, listed)
        if not _is_refused(planning, resolved, key, kind, pack, wanted):
            FileItem(planning, resolved, kind, pack, wanted).plan()
    except (OSError, Problem) as error:
        if wanted or key in planning.ledger.entries:
            _fail(planning, error, planning.path(key), pack)


def _plan_shared(planning: Planning, key: str, wanted: dict[str, Wanted], listed: list[str]) -> None:
    first = next(iter(wanted.values()), None)
    try:
        # Without a wanted block, the ledger vouches for the path: `.git/info/exclude` is one.
        if (listed and not first) or not _is_refused(planning, key, first.path if first else key, "file", "", first):
            SharedItem(planning, key, wanted, listed).plan()
    except (OSError, Problem) as error:
        if wanted or listed:
            _fail(planning, error, planning.path(key), "")


def _is_refused(planning: Planning, resolved: str, key: str, kind: Kind, pack: str, wanted: Wanted | None) -> bool:
    refusal = planning.refusal(planning.path(resolved), bool(wanted and wanted.trusted))
    if refusal and wanted:
        planning.expire_hold(key, wanted.source)
        named = planning.path(wanted.path)
        conflict = Conflict(key, kind, named, pack, "blocked", refusal[0], source=wanted.source, link=refusal[1])
        planning.report([conflict], key)
    elif refusal:
        planning.ledger.entries.pop(resolved, None)
    return bool(refusal)


def _fail(planning: Planning, error: OSError | Problem, path: str, pack: str) -> None:
    problem = error if isinstance(error, Problem) else Problem.from_os(error, path)
    problem.pack = problem.pack or pack
    planning.plan.problems.append(problem)


def apply(plan: Plan, writer: Writer, near: str, progress: Progress | None, *, mark_synced: bool) -> None:
    """Afterwards `plan.changes` holds what was done, and `plan.problems` what was not."""
    state, batches = writer.state, plan.batches()
    ledger = state.ledger(plan.scope)
    ledger.synced |= mark_synced
    for path, empty in (dict.fromkeys(plan.link_targets, True) | plan.was_empty).items():
        state.mark_empty(path, empty)
    writer.apply(batches, near=near, progress=progress)
    plan.problems += [batch.error for batch in batches if batch.error]
    plan.failed = [change for change in plan.changes if change.batch and change.batch.error]
    plan.changes = [change for change in plan.changes if change.batch and not change.batch.error]
    for change in plan.changes:
        if (settled := change.settled) and (entry := ledger.entries.get(change.key)):
            entry.recipe, entry.hash, entry.generated = settled.recipe, settled.hash, settled.generated
