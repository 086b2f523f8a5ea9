"""Bringing packs up to their source's newest version, with local edits merged in."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import structs

from skills_manager.base.boundary import Boundary
from skills_manager.base.diff import Diff, as_text
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.delivery import lockfile
from skills_manager.hub import history
from skills_manager.hub.history import PackFiles
from skills_manager.hub.locked_copies import is_pinned
from skills_manager.hub.sources.adding import note_arrivals, notes_on, upstream_name
from skills_manager.hub.workspace import Workspace
from skills_manager.library import origin, pack_merge, reader
from skills_manager.library.catalog import Stored
from skills_manager.library.fetching import Fetched, Fetcher
from skills_manager.library.origin import Origin
from skills_manager.library.pack_files import Files, PackFile
from skills_manager.library.scan import TRACKED_FILE
from skills_manager.sync import facts
from skills_manager.sync.writer import Writer


@dataclass
class Update:
    id: str
    state: Literal["current", "available", "updated", "conflict", "gone", "failed"] = "current"
    diffs: list[Diff] = field(default_factory=list)
    problem: Problem | None = None
    notes: tuple[Problem, ...] = ()
    """What the new version names, but could not be brought."""


def update(names: Sequence[str], scope_id: str, *, check: bool = False, overwrite: bool = False) -> list[Update]:
    """Updates the named packs, or every pack that has a source.

    `overwrite` gives up local edits, which stay in the history.
    """
    with Workspace.reading() as workspace:
        scope = workspace.scope(scope_id)
        named = [workspace.find(name, scope_id) for name in names]
        chosen = named or [stored for stored in scope.packs.values() if stored.listing.has_origin]
        known = [
            (stored, came, _base(workspace, stored, came)) for stored in chosen if (came := origin.of(stored.folder))
        ]
    if len(known) < len(chosen):
        raise UsageProblem(tr("Only a pack that `skm add` or `skm install` fetched has a source to update from."))
    with tempfile.TemporaryDirectory() as scratch:
        fetcher = Fetcher(scratch)
        found = [
            (stored, *_prepare(fetcher, stored, came, base, overwrite, scope.boundary)) for stored, came, base in known
        ]
        with Workspace.writing("update") as (workspace, run):
            for stored, result, fetched, files in found:
                if fetched and result.state == "available" and not check:
                    try:
                        _apply(workspace, run, scope_id, stored, fetched, files, result)
                    except Problem as problem:
                        result.state, result.problem = "failed", problem
                if result.state != "failed":
                    waiting = result.state in ("available", "conflict")
                    workspace.state.put(facts.UPDATE_WAITS_FOR, stored.info.digest if waiting else "", stored.key)
    return [result for _, result, _, _ in found]


def _base(workspace: Workspace, stored: Stored, came: Origin) -> Files | None:
    """The pack as it was fetched. The history has it even where its source has rewritten its own."""
    if stored.info.content == came.hash:
        return stored.source.shared_files()
    for version in workspace.state.backups.versions(stored.library, stored.info.id):
        if version.content == came.hash and version.files:
            with contextlib.suppress(Problem):  # a backup is missing
                return history.files_of(workspace, version)
    return None


def _prepare(
    fetcher: Fetcher, stored: Stored, came: Origin, base: Files | None, overwrite: bool, boundary: Boundary
) -> tuple[Update, Fetched | None, Files]:
    key = stored.info.id
    try:
        if stored.library and not (is_pinned(stored) and came.is_shared):
            came.check_inside(boundary, f"{stored.folder}/{origin.FILE}")
        fetched = fetcher.one(came) or fetcher.moved(came, upstream_name(stored, came))
    except Problem as problem:
        return Update(key, "failed", problem=problem), None, {}
    if not fetched:
        gone = Problem(
            tr("'{key}' is no longer at its source. Your copy stays.", key=key),
            path=came.source,
            fix=tr("To stop asking, delete its {file}.", file=origin.FILE),
        )
        return Update(key, "gone", problem=gone), None, {}
    if (fetched.origin.hash, fetched.origin.path) == (came.hash, came.path):
        return Update(key), None, {}
    if base is None and came.commit:
        with contextlib.suppress(Problem):
            base = earlier.source.shared_files() if (earlier := fetcher.one(came, came.commit)) else None
    mine, theirs = stored.source.shared_files(), fetched.source.shared_files()
    files, conflicts = (theirs, []) if overwrite else pack_merge.merged(base or {}, mine, theirs)
    if not overwrite:  # a file that is kept back is no part of `mine`, but is the user's all the same
        conflicts += [name for name in stored.kept_back if name in files and name not in conflicts]
    shown = theirs if conflicts else files
    names = conflicts or [name for name in sorted({*mine, *files}) if _differ(mine.get(name), files.get(name))]
    diffs = [Diff(f"{key}/{name}", _text(mine.get(name)), _text(shown.get(name)), bool(conflicts)) for name in names]
    if conflicts:
        message = tr(
            "You and the source both changed {files}, so '{key}' stays as it is.", files=", ".join(conflicts), key=key
        )
        fix = tr("`skm update {key} --overwrite` takes theirs; yours stays in `skm history`.", key=key)
        return Update(key, "conflict", diffs, Problem(message, path=stored.folder, fix=fix)), None, {}
    try:
        # Holds, switches and the quarantine all go by the id.
        if reader.from_files(stored.folder, files).id != key:
            raise Problem(
                tr("The source has given '{key}' another id, so it stays as it is.", key=key), fix=tr("Add it again.")
            )
    except Problem as problem:
        return Update(key, "failed", diffs, problem), None, {}
    return Update(key, "available", diffs, notes=fetched.notes), fetched, files


def _differ(one: PackFile | None, other: PackFile | None) -> bool:
    return not (one and other and (one.digest, one.executable) == (other.digest, other.executable))


def _text(file: PackFile | None) -> str:
    return as_text(file.content if file else None)


def _apply(
    workspace: Workspace, run: Writer, scope_id: str, was: Stored, fetched: Fetched, files: Files, result: Update
) -> None:
    scope, stored = workspace.scope(scope_id), workspace.find(was.info.id, scope_id)
    if stored.info.digest != was.info.digest:
        raise Problem(
            tr("The pack changed while its update was fetched."), path=stored.folder, fix=tr("Run this again.")
        )
    history.record_scope(workspace, scope_id)
    history.keep_version(workspace, stored, fetched.source)  # the base of the next merge
    note_arrivals(workspace, run, [(stored.key, fetched.source.pack.compliance)])
    changes: PackFiles = {**dict.fromkeys(stored.source.files.keys() - files.keys()), **files}
    changes |= {TRACKED_FILE: None, **notes_on(workspace, fetched, stored.folder)}
    ignored = {name: matched for name, matched in stored.source.ignored().items() if name not in files}
    run.must(history.pack_edit(workspace, stored.folder, changes, stored.info.id))
    history.keep_ignoring(workspace, run, stored.folder, ignored, stored.info.id)
    if is_pinned(stored) and (locked := scope.lock.packs.get(stored.info.id)):
        moved = structs.replace(
            locked, hash=fetched.origin.hash, commit=fetched.origin.commit, path=fetched.origin.path
        )
        lock = structs.replace(scope.lock, packs=scope.lock.packs | {stored.info.id: moved})
        if problem := lockfile.save(scope, lock, run):
            raise problem
    history.record_new(workspace)
    scope = workspace.scope(scope_id)
    result.state, result.problem = "updated", scope.hold_of(workspace.find(stored.info.id, scope_id))
