"""Adding packs from a source. Fetching happens before the lock is taken, and writes nothing of the user's."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from skills_manager.adapters import ids
from skills_manager.adapters.pack_source import SKILL_MD
from skills_manager.base.language import tr
from skills_manager.base.paths import USER
from skills_manager.base.problem import Problem, UsageProblem, closest
from skills_manager.base.tokens import estimate
from skills_manager.hub import history
from skills_manager.hub.packs import library_packs
from skills_manager.hub.workspace import Workspace
from skills_manager.library import ignored_files, origin, reader
from skills_manager.library.catalog import Stored
from skills_manager.library.fetching import Fetched, Fetcher
from skills_manager.library.ignored_files import IgnoredFiles
from skills_manager.library.origin import Origin
from skills_manager.library.pack_files import Files, PackFile, with_modes
from skills_manager.security import scanner
from skills_manager.security.findings import Finding
from skills_manager.sync import writer
from skills_manager.sync.writer import Batch, Writer


class Offer(NamedTuple):
    """A pack that a source offers. `listing` and `body` are its cost in tokens when listed and when used."""

    id: str
    path: str
    summary: str
    listing: int
    body: int
    findings: list[Finding]
    hash: str


class Added(NamedTuple):
    ids: list[str]
    problems: list[Problem]
    notes: Sequence[Problem] = ()
    """What the added packs name, but could not be brought."""


def offers(typed: str, ref: str = "") -> tuple[list[Offer], list[Problem]]:
    with tempfile.TemporaryDirectory() as scratch:
        found, problems = Fetcher(scratch).offered(origin.parse(typed, ref))
        return list(map(_offer, found)), problems


def _offer(fetched: Fetched) -> Offer:
    pack = fetched.source.pack
    findings = scanner.scan(fetched.source.for_scanner())
    body = estimate(pack.instructions + pack.constraints)
    return Offer(pack.id, fetched.origin.path, pack.summary, pack.listing, body, findings, pack.content)


def add(typed: str, ref: str, names: Collection[str] | None, *, seen: Collection[str] | None = None) -> Added:
    """Adds packs from a source.

    `names` are ids or paths in the source; None means all. `seen` are the hashes of what the user was shown.
    """
    with tempfile.TemporaryDirectory() as scratch:
        fetcher = Fetcher(scratch)
        found, problems = fetcher.offered(origin.parse(typed, ref))
        if names is not None:
            found, problems = [_named(found, name) for name in names], []
        if seen is not None and any(one.origin.hash not in seen for one in found):
            raise Problem(tr("The source has changed since you looked at it."), fix=tr("Look again."))
        if not found and not problems:
            raise Problem(tr("There is no skill there."))
        with Workspace.writing("add") as (workspace, run):
            library_packs.create_root(workspace, run)
            new: dict[str, Fetched] = {}
            followed = []
            for one in found:
                try:
                    if stored := _moved_here(workspace, fetcher, one):
                        _follow(workspace, run, stored, one)
                        followed.append(stored.info.id)
                    elif key := _free_id(workspace, new, one):
                        new[key] = one
                except Problem as problem:
                    problems.append(problem)
            for key in new:  # what was approved under this id was another pack
                workspace.trust.approved.pop(key, None)
            note_arrivals(workspace, run, ((key, one.source.pack.compliance) for key, one in new.items()))
            batches = {
                key: as_folder(workspace, one, f"{workspace.paths.skills}/custom/{key}") for key, one in new.items()
            }
            run.apply(list(batches.values()))
            history.record_new(workspace)
            added = [key for key, batch in batches.items() if not batch.error] + followed
            problems += [batch.error for batch in batches.values() if batch.error]
            user = workspace.scope(USER)
            problems += filter(None, (user.hold_of(user.packs[key]) for key in added if key in user.packs))
            return Added(added, problems, [note for one in new.values() for note in one.notes])


def upstream_name(stored: Stored, came: Origin) -> str:
    """What a pack is called at its source. Its id here may have a prefix."""
    return stored.info.skill_name or os.path.basename(came.path) or stored.info.id


def _ids_for(fetched: Fetched) -> list[str]:
    """The pack's own id, then the one that it gets if that is taken."""
    return [fetched.source.pack.id, fetched.origin.prefixed(fetched.source.pack.id)]


def _origin_if_same_source(stored: Stored | None, fetched: Fetched) -> Origin | None:
    came = origin.of(stored.folder) if stored and stored.listing.has_origin else None
    return came if came and came.source.removesuffix(".git") == fetched.origin.source.removesuffix(".git") else None


def _free_id(workspace: Workspace, new: dict[str, Fetched], fetched: Fetched) -> str:
    """The id to add a pack under, or '' if the library has that very pack already."""
    pack, library = fetched.source.pack, workspace.library
    for key in _ids_for(fetched):
        stored = library.packs.get(key)
        have = new[key].source.pack if key in new else stored.info if stored else None
        if not have and key not in library.broken and not os.path.lexists(f"{workspace.paths.skills}/custom/{key}"):
            return key
        if have and have.content == pack.content:
            return ""
        # Another version from the same source is a matter for `update`. And a `skill.yaml` may state its own id.
        is_one_file = SKILL_MD in reader.roles(fetched.source.files, fetched.source.folder)
        if key in new or _origin_if_same_source(stored, fetched) or not is_one_file:
            break
    message = tr("There is another '{id}' already.", id=key)
    fix = tr("Use `skm update` if it is the same pack; else remove or rename the other.")
    raise Problem(message, path=fetched.origin.path, fix=fix)


def _moved_here(workspace: Workspace, fetcher: Fetcher, fetched: Fetched) -> Stored | None:
    """The library's copy of this pack, if that was fetched from a folder which its source no longer has."""
    for stored in map(workspace.library.packs.get, _ids_for(fetched)):
        came = _origin_if_same_source(stored, fetched)
        old_place = structs.replace(fetched.origin, path=came.path) if came else fetched.origin
        if old_place != fetched.origin and not fetcher.one(old_place):
            return stored
    return None


def _follow(workspace: Workspace, run: Writer, stored: Stored, fetched: Fetched) -> None:
    """Records a pack's new folder at its source. An unedited copy is renewed; `update` merges an edited one."""
    came = origin.of(stored.folder)
    assert came
    changes: history.PackFiles = {
        origin.FILE: PackFile(structs.replace(came, path=fetched.origin.path).text().encode())
    }
    files = fetched.source.shared_files()
    if stored.info.content == came.hash and files.keys().isdisjoint(stored.kept_back) and not stored.ignored:
        history.record(workspace, workspace.library)
        note_arrivals(workspace, run, [(stored.key, fetched.source.pack.compliance)])
        changes = {**dict.fromkeys(stored.source.files), **files, **notes_on(workspace, fetched, stored.folder)}
    run.must(history.pack_edit(workspace, stored.folder, changes, stored.info.id))


def _named(found: list[Fetched], name: str) -> Fetched:
    if by_path := [one for one in found if one.origin.path == name.strip("/")]:
        return by_path[0]
    key = ids.from_name(name)
    by_id = [one for one in found if key in (one.source.pack.id, ids.from_name(os.path.basename(one.origin.path)))]
    if not by_id:
        hint = closest(name, [one.source.pack.id for one in found])
        raise UsageProblem(tr("The source has no skill called '{name}'.{hint}", name=name, hint=hint))
    if len({one.origin.hash for one in by_id}) > 1:
        paths = ", ".join(one.origin.path for one in by_id)
        raise UsageProblem(
            tr("The source has several skills called '{name}'. Name one by its path: {paths}.", name=name, paths=paths)
        )
    return by_id[0]


def notes_on(workspace: Workspace, fetched: Fetched, folder: str) -> Files:
    """What we record beside a fetched pack: where it came from, and which files no `.gitignore` keeps back."""
    rules_above = IgnoredFiles(workspace.paths.root).above(folder)
    tracked = ignored_files.still_tracking(fetched.source.shared_files(), rules_above)
    return {origin.FILE: PackFile(fetched.origin.text().encode()), **tracked}


def as_folder(workspace: Workspace, fetched: Fetched, folder: str) -> Batch:
    """The writes for a fetched pack, laid out as at its source so that later versions merge file by file."""
    files = fetched.source.shared_files() | notes_on(workspace, fetched, folder)
    return writer.new_folder(folder, with_modes(files), os.path.basename(folder))


def note_arrivals(workspace: Workspace, run: Writer, texts: Iterable[tuple[str, str]]) -> None:
    """Records `compliance` texts that came from elsewhere, so that the network gate does not trust them.

    Call it before the pack is written.
    """
    for key, text in texts:
        workspace.trust.note_arrival(key, text)
    workspace.save_trust(run)
