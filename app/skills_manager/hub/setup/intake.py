"""Copies skills, rules and commands into the library. The originals are only read."""

from __future__ import annotations

import contextlib
import itertools
import os
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skills_manager.adapters import ids, pack_source, typed_names
from skills_manager.adapters.pack import HOOK, SERVER, SKILL, Pack
from skills_manager.base import atomic
from skills_manager.base.checkouts import checkout_of
from skills_manager.base.language import tr
from skills_manager.base.paths import PROJECT_FOLDER, USER, posix, read_text, real, within
from skills_manager.base.problem import Problem, UsageProblem, not_plain_text
from skills_manager.base.text import decode_exact, digest
from skills_manager.delivery.claimed import CLAIMS
from skills_manager.delivery.kind import Search, kinds_in
from skills_manager.hub import history
from skills_manager.hub.outside_files import OutsideFiles
from skills_manager.hub.packs import library_packs
from skills_manager.hub.setup.switched_off import ImportFilter
from skills_manager.hub.workspace import Workspace
from skills_manager.kinds.mcp import delivery as mcp
from skills_manager.library import archives, import_candidates, reader
from skills_manager.library.catalog import Stored
from skills_manager.library.found import File, Found
from skills_manager.library.import_candidates import Finder
from skills_manager.library.scan import is_unicode
from skills_manager.selection import audiences
from skills_manager.sync import facts, writer
from skills_manager.sync.writer import Batch, Writer

_PLAIN_FOLDERS = ("", "skills", "commands", "rules", "prompts", "workflows", "instructions")


class Outcome(NamedTuple):
    """What became of one thing that the import found."""

    source: str
    id: str = ""
    reason: str = ""
    kind: str = ""
    summary: str = ""


@dataclass
class Imported:
    imported: list[Outcome] = field(default_factory=list)
    skipped: list[Outcome] = field(default_factory=list)
    failed: list[Outcome] = field(default_factory=list)
    taken_over: list[Outcome] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    run: int = 0


class Became(NamedTuple):
    stored: Stored
    is_alike: bool
    """False where the pack has been edited since an earlier import."""


class Request(NamedTuple):
    paths: Sequence[str] = ()
    """With none, the places of this machine's tools and of the project in `scope` are searched."""
    scope: str | None = None
    split: bool = False
    take_over: bool = False
    leave_out: Collection[str] = ()
    """The ids not to import, as a preview gave them."""
    as_listed: bool = False
    """Whether `take_over` follows each listed thing to its own scope, and reports only what is new there."""
    new_only: bool = False
    """Whether to pass over the sources in place, which setup has dealt with."""


def preview(workspace: Workspace, request: Request) -> Imported:
    with _intake(workspace, request) as intake:
        intake.result.imported = [outcome for outcome, _, _ in intake.batches]
        return intake.result


def copy_in(workspace: Workspace, run: Writer, request: Request) -> tuple[Imported, dict[str, Became]]:
    """Also returns the pack that each original is now, new or not, by the path of its file or skill folder."""
    with _intake(workspace, request) as intake:
        library_packs.create_root(workspace, run)
        result, batches = intake.result, [item for item in intake.batches if item[0].id not in request.leave_out]
        new = {outcome.id for outcome, _, _ in batches}
        for candidate, pack_id in intake.became:
            if pack_id in new:  # before the pack is there, so that no moment sees its `compliance` as the user's
                workspace.trust.approved.pop(pack_id, None)
                workspace.trust.note_arrival(pack_id, candidate.pack.compliance if candidate.pack else "")
        workspace.save_trust(run)
        _keep_off_the_remote(workspace, run, [key for key in intake.kept_out if key in new])
        run.apply([batch for _, batch, _ in batches])
        for outcome, batch, mark in batches:
            if batch.error:
                result.failed.append(Outcome(outcome.source, reason=str(batch.error)))
            else:
                result.imported.append(outcome)
                workspace.state.put(facts.IMPORTED_AS, outcome.id, mark)
        history.record_new(workspace)
        became, first = {}, {outcome.id: outcome.source for outcome in result.imported}
        for candidate, pack_id in intake.became:
            if candidate.pack and (stored := workspace.library.packs.get(pack_id)):
                _keep_secrets(workspace, candidate, pack_id, is_new=first.get(pack_id) == candidate.source)
                is_alike = pack_id in new or _is_alike(workspace, candidate, stored.pack)
                became[_original_path(candidate)] = Became(stored, is_alike)
        return result, became


def _original_path(candidate: Found) -> str:
    """An original is a file, a server's entry, or the folder of a `SKILL.md`."""
    return os.path.dirname(candidate.source) if candidate.kind == "skill" else candidate.source


def _sources_in_place(workspace: Workspace, scope_id: str) -> set[str]:
    places = filter(None, (workspace.scope(one).in_place for one in {USER, scope_id}))
    return {one.original.path for place in places for group in place.variants.values() for one in group}


def _keep_secrets(workspace: Workspace, candidate: Found, pack_id: str, *, is_new: bool) -> None:
    """Of two values for one name, the one that is kept already stays. What a removed pack left does not count."""
    if candidate.secrets and candidate.pack:
        destination = mcp.server_of(candidate.pack).destination
        kept = {} if is_new else mcp.kept_for(workspace.secrets, pack_id, mcp.server_of(candidate.pack))
        workspace.secrets.keep(pack_id, destination, candidate.secrets | kept)


def _is_alike(workspace: Workspace, candidate: Found, pack: Pack) -> bool:
    """`pack` is in the library. Where this machine keeps no value for it, the candidate's will do."""
    assert candidate.pack
    is_a_server = candidate.pack.kind == pack.kind == SERVER and candidate.pack.id in (
        pack.id,
        ids.from_name(pack.name),
    )
    values = candidate.secrets | (mcp.kept_for(workspace.secrets, pack.id, mcp.server_of(pack)) if is_a_server else {})
    return import_candidates.fingerprint(candidate.pack, values | candidate.secrets) == import_candidates.fingerprint(
        pack, values
    )


def _keep_off_the_remote(workspace: Workspace, run: Writer, pack_ids: list[str]) -> None:
    if pack_ids:
        old = read_text(path := f"{workspace.paths.root}/.gitignore")
        lines = "".join(f"/skills/**/{key}/\n" for key in pack_ids)
        start = old if not old or old.endswith("\n") else old + "\n"
        run.must(writer.edit(path, old, f"{start or ''}# Git ignored these where they came from.\n{lines}"))


@contextlib.contextmanager
def _intake(workspace: Workspace, request: Request) -> Iterator[_Intake]:
    for path in request.paths:
        if not os.path.exists(path) and not os.path.isfile(os.path.dirname(path)):  # see `entry_path`
            raise UsageProblem(tr("There is no such file or folder."), path=path)
    with tempfile.TemporaryDirectory() as scratch:
        outside, intake = OutsideFiles(workspace, request.scope), _Intake(workspace)
        finder = Finder(workspace.toolbox, posix(scratch), split=request.split, check=outside.check)
        named, project = [posix(os.path.abspath(path)) for path in request.paths], request.scope or USER
        search = Search(workspace.toolbox, "" if project == USER else project, named, finder)
        found = {_identity(one): one for kind in kinds_in(workspace.toolbox) for one in kind.find(search)}
        ours = (
            {path for scope in workspace.readable_scopes() for path in scope.our_entries()}
            if any(one.kind == "mcp" for one in found.values())
            else set()
        )
        claimed = set(intake.claimed)
        found = {key: one for key, one in found.items() if real(one.source) not in ours - claimed} if ours else found
        if request.new_only:
            in_place = _sources_in_place(workspace, project)
            found = {key: one for key, one in found.items() if _original_path(one) not in in_place}
        switches = ImportFilter(workspace, named)
        passed = (one if real(_original_path(one)) in claimed else switches.applied(one) for one in found.values())
        found = {_identity(one): one for one in passed}
        ignored = outside.ignored_by_git(one for one in found.values() if one.pack)
        # Text that is also in a file that is neither personal nor ignored is no secret.
        for (source, fingerprint, _), one in found.items():
            if fingerprint and source not in ignored:
                intake.in_git.add(fingerprint)
                intake.shareable |= set() if outside.is_personal(one) else {fingerprint}
            if fingerprint and outside.is_at_user_level(source):
                intake.users_own.add(fingerprint)
        # Skills come first for the plain ids, and of two copies the one that has a description.
        for candidate in sorted(
            found.values(), key=lambda candidate: (candidate.kind != "skill", not _description(candidate.pack))
        ):
            intake.consider(candidate)
        yield intake


def _identity(candidate: Found) -> tuple[str, str | None, str | None]:
    """Its source, and its pack's fingerprint and id."""
    pack = candidate.pack
    return (
        candidate.source,
        import_candidates.fingerprint(pack, candidate.secrets) if pack else None,
        pack.id if pack else None,
    )


def _description(pack: Pack | None) -> str:
    """The description that its author gave, if any."""
    derived = pack and pack.description in (pack_source.first_paragraph(pack.instructions), pack.name)
    return pack.description if pack and not derived else ""


class _Intake:
    """Decides what each candidate becomes.

    Identical copies become one pack, and different ones under one name each get an id.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.library = workspace, workspace.library
        self.outside = OutsideFiles(workspace)
        self.result = Imported()
        self.batches: list[tuple[Outcome, Batch, str]] = []
        self.became: list[tuple[Found, str]] = []
        """Each candidate with the pack that it is, new or not."""
        self.shareable: set[str] = set()
        """The fingerprints of the candidates that a project may commit."""
        self.in_git: set[str] = set()
        """The fingerprints of the candidates that nobody has kept out of git."""
        self.users_own: set[str] = set()
        """The fingerprints of the candidates that lie in the user's own tools' places."""
        self.kept_out: list[str] = []
        """The new packs that have to stay off the library's remote."""
        self.claimed = {
            real(claim.original.path): key
            for key, claims in workspace.state.get_all(CLAIMS).items()
            for claim in claims
        }
        """The pack that each original stands for, by its real path."""
        self._taken = {*self.library.packs, *self.library.broken, *workspace.sets.members}
        self._kinds = {key: stored.info.kind for key, stored in self.library.packs.items()}
        self._new: dict[str, list[tuple[Pack, str]]] = defaultdict(list)
        self._by_length: dict[int, list[Stored]] = defaultdict(list)
        for stored in self.library.packs.values():
            self._by_length[stored.info.words].append(stored)

    def consider(self, candidate: Found) -> None:
        if not is_unicode(candidate.source.rpartition("/")[2]):
            self.result.failed.append(Outcome(candidate.source, reason=str(not_plain_text(candidate.source))))
        elif (
            within(real(candidate.source), real(self.workspace.paths.root))
            or f"/{PROJECT_FOLDER}/skills/" in candidate.source
        ):
            self.result.skipped.append(Outcome(candidate.source, reason=tr("It is a pack already.")))
        elif candidate.error:
            self.result.failed.append(Outcome(candidate.source, reason=str(candidate.error)))
        elif not candidate.pack:
            self.result.skipped.append(Outcome(candidate.source, reason=candidate.skipped))
            self.result.notes += candidate.notes
        else:
            fingerprint = import_candidates.fingerprint(candidate.pack, candidate.secrets)
            mark = digest(f"{fingerprint} {candidate.pack.id} {candidate.pack.description}".encode())
            twin = self._twin(candidate, candidate.pack, fingerprint, mark)
            if known := twin or self._claimant(candidate):
                reason = tr("The library has it as '{id}'.", id=known)
                self.result.skipped.append(Outcome(candidate.source, known, reason))
            if twin or not known:
                self.became.append((candidate, twin or self._add(candidate, candidate.pack, fingerprint, mark)))

    def _claimant(self, candidate: Found) -> str | None:
        """The pack that claims this original. It is not new even where it reads differently: sync deals with that."""
        pack_id = self.claimed.get(real(_original_path(candidate)))
        return pack_id if pack_id in self.library.packs or pack_id in self.library.broken else None

    def _twin(self, candidate: Found, pack: Pack, fingerprint: str, mark: str) -> str | None:
        """The id of the pack that this candidate already is, if any, even if it was edited since its import."""
        alike = [
            (stored.pack, stored.info.id)
            for stored in self._by_length[pack.words]
            if stored.info.description == pack.description or candidate.kind != "skill"
        ]
        for other, other_id in [*self._new[fingerprint], *alike]:
            # A skill or command is called by its name. A rule is the same rule under any.
            named = (
                candidate.kind in ("rule", "shared")
                or pack.id in (other.id, ids.from_name(other.name))
                or pack.kind == HOOK
            )
            if (
                named
                and _description(pack) in ("", other.description)
                and (other_id not in self.library.packs or _is_alike(self.workspace, candidate, other))
            ):
                return other_id
        earlier = self.workspace.state.get(facts.IMPORTED_AS, mark)
        return earlier if earlier in self.library.packs or earlier in self.library.broken else None

    def _add(self, candidate: Found, pack: Pack, fingerprint: str, mark: str) -> str:
        group = f"{self.workspace.paths.skills}/custom"
        is_of_another_kind = self._kinds.get(pack.id, pack.kind) != pack.kind
        prefixed = ids.from_name(f"{pack.kind if is_of_another_kind else _source_name(candidate)}-{pack.id}")
        choices = itertools.chain(
            [pack.id, prefixed], (ids.suffixed(pack.id, str(number)) for number in itertools.count(2))
        )
        pack_id = next(
            choice for choice in choices if choice not in self._taken and not os.path.lexists(f"{group}/{choice}")
        )
        self._taken.add(pack_id)
        self._kinds[pack_id] = pack.kind
        self._new[fingerprint].append((pack, pack_id))
        # Under another id, the pack keeps its name for display.
        changes: dict[str, object] = {} if pack_id == pack.id else {"id": None, "name": pack.name}
        if pack_id != pack.id and candidate.kind not in ("rule", "shared", "hook"):  # and the name that people type
            changes |= {"typed": typed_names.of(pack), "format": pack_source.NEWEST_FORMAT}
        self.kept_out += [pack_id] * (fingerprint not in self.in_git)
        if fingerprint not in self.shareable:
            changes |= {"personal": True, "format": pack_source.NEWEST_FORMAT}
        is_a_projects_command = candidate.kind == "command" and bool(checkout_of(os.path.dirname(candidate.source)))
        acts = (pack.kind != SKILL or is_a_projects_command) and reader.what_acts(pack, is_a_command=True)
        if acts and fingerprint not in self.users_own:
            changes |= {"from_elsewhere": True, "format": pack_source.NEWEST_FORMAT}
        if candidate.kind == pack.kind and audiences.has_server_or_hook(pack.kind, pack.settings):
            changes["from_private_file"] = not self.outside.is_committed(candidate)
        files = [_with_fields(file, candidate, changes) for file in candidate.files] if changes else candidate.files
        outcome = Outcome(
            candidate.source,
            pack_id,
            kind="rule" if candidate.kind == "shared" else candidate.kind,
            summary=pack.summary,
        )
        self.batches.append((outcome, writer.new_folder(f"{group}/{pack_id}", files, pack_id), mark))
        self.result.notes += candidate.notes
        return pack_id


def _source_name(candidate: Found) -> str:
    """Where it comes from: the tool's hidden folder, such as `codex`, or else the folder or archive that holds it."""
    *folders, file = candidate.source.split("/")
    if file.lower().endswith(archives.SUFFIXES):
        return file.rpartition(".")[0]
    above = [name for name in (folders[:-1] if candidate.kind == "skill" else folders) if name not in _PLAIN_FOLDERS]
    return (above or ["imported"])[-1]


def _with_fields(file: File, candidate: Found, changes: dict[str, object]) -> File:
    """The file with these changes, if it is the one that holds the pack's fields."""
    name, content, mode = file
    role, is_one_file = (
        pack_source.ROLES.get(name.lower()),
        any(other.lower() == "skill.md" for other, *_ in candidate.files),
    )
    if role != (pack_source.SKILL_MD if is_one_file else pack_source.SKILL_YAML) or not candidate.pack:
        return file
    text = decode_exact(atomic.as_bytes(content), candidate.source)
    if not is_one_file:
        text = pack_source.edit_yaml(text, changes, candidate.source)
    elif ours := {key: value for key, value in changes.items() if key in ("personal", "typed", "from_elsewhere")}:
        # Its other keys go on to the tools, and stay as they are.
        text = pack_source.edit_skill_md(text, ours, candidate.pack.instructions, candidate.source)
    return name, text.encode(), mode
