"""Merging the library with its remote. The merge is ours, pack by pack, so no conflict marker ever reaches a file."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from skills_manager.adapters import ids, pack_source
from skills_manager.adapters.pack import Pack
from skills_manager.base import disk, file_stats, remedies
from skills_manager.base.language import later, tr
from skills_manager.base.paths import USER
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode
from skills_manager.hub import history
from skills_manager.hub.history import PackFiles
from skills_manager.hub.packs import admission, trash
from skills_manager.hub.trust import sharing
from skills_manager.hub.trust.sharing import Unseen
from skills_manager.hub.workspace import Workspace
from skills_manager.library import origin, reader
from skills_manager.library.catalog import Stored
from skills_manager.library.editing import pack_merge
from skills_manager.library.files import gitignore, ignored_files, keep_back
from skills_manager.library.files.conflict_copies import is_conflict_copy
from skills_manager.library.files.pack_files import Files, PackFile, with_modes
from skills_manager.library.files.scan import MAX_BYTES, MAX_FILES, OUR_NOTES
from skills_manager.library.network import git
from skills_manager.library.network.remote import Remote, Tree
from skills_manager.library.offers.fetching import pack_folders, parts_by_text
from skills_manager.library.tool_files import kind_files
from skills_manager.selection import audiences
from skills_manager.selection.audiences import Audience
from skills_manager.settings.files import Sets
from skills_manager.sync import facts, writer
from skills_manager.sync.writer import Writer

_SETS = "sets.yaml"
_T = TypeVar("_T")


@dataclass
class Exchanged:
    received: list[str] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    """What the user should know, although the exchange went through."""
    unseen: list[Unseen] = field(default_factory=list)
    """The packs that were held back. Each has a note."""


def _same(one: Tree | None, other: Tree | None) -> bool:
    """Whether two trees have the same files. Modes are ignored on Windows, which has none."""
    if disk.HAS_MODES:
        return (one or {}) == (other or {})
    ids_of = [{name: blob.id for name, blob in (side or {}).items()} for side in (one, other)]
    return ids_of[0] == ids_of[1]


def _without(files: Mapping[str, _T] | None, names: Collection[str]) -> dict[str, _T]:
    return {name: file for name, file in (files or {}).items() if name not in names}


def _refused(files: Files, deleted: Files | None = None) -> set[str]:
    """The names among `files` and `deleted` that may not leave a pack, such as secrets and ignored files."""
    own = reader.roles(files, "").values()
    files = {name: file for name, file in (deleted or {}).items() if not gitignore.is_ignore_file(name)} | files
    ignored = ignored_files.among(files)
    return {
        name
        for name, file in files.items()
        if name not in (*own, *OUR_NOTES) and keep_back.reason_to_keep_back(name, file.content, ignored)
    }


def _readable(folder: str, versions: Iterable[Files]) -> Iterator[Pack]:
    for files in versions:
        with contextlib.suppress(Problem):
            yield reader.from_files(folder, files)


class Exchange:
    """One merge of the library with its remote."""

    def __init__(self, workspace: Workspace, run: Writer, remote: Remote, audience: Audience) -> None:
        self.workspace, self.run, self.remote, self.audience = workspace, run, remote, audience
        self.result, self.user = Exchanged(), workspace.scope(USER)
        self.base_commit = workspace.state.get(facts.REMOTE_BASE)
        self.base = remote.earlier(self.base_commit)
        self.behind: dict[str, str] = {}
        """The packs that could not be merged, and the files that are kept back, each with its last merged commit."""
        self.was_private_here = set(workspace.state.get(facts.REMOTE_PRIVATE))
        self.present: dict[str, Stored] = {}
        self.outgoing: dict[str, PackFile | None] = {}
        self.held: dict[str, Stored] = {}
        """The packs whose changes wait for the user's OK, by id. The remote keeps what it has of them."""
        self.ids_on_remote: dict[str, str] = {}
        """For each of those, the id that the remote knows it by, which differs after a rename. '' if it has none."""

    def merge(self) -> str:
        """Merges the remote into the library. Returns the commit to push, or '' if there is nothing to send."""
        workspace = self.workspace
        library = workspace.library
        if not library.exists:
            raise Problem(tr("The library is missing."), path=library.root, fix=tr("Mount the drive that it is on."))
        history.record(workspace, library)
        mine = {f"skills{stored.folder[len(library.root) :]}": stored for stored in library.packs.values()}
        theirs = self._by_pack(self.remote.tree)
        # Against a base that it never got, a pack's old text would look like an edit, and undo the other machine's.
        was_behind: dict[str, str] = workspace.state.get(facts.REMOTE_BEHIND)
        bases = {commit: self._by_pack(self.remote.earlier(commit)) for commit in set(was_behind.values())}
        bases[self.base_commit] = self._by_pack(self.base)
        self.result.problems += library.problems
        self.present = dict(library.packs)
        kept_out = ignored_files.whole_packs(workspace.paths.root, mine)
        # Ours come first, so that a pack that was moved has left its old place before it arrives in the new.
        for folder in [*sorted(mine), *sorted(theirs.keys() - mine.keys())]:
            if is_conflict_copy(folder):
                self._report_on_remote(folder)
                continue
            since = self.behind[folder] = was_behind.get(folder, self.base_commit)
            base, stored = dict(bases[since].get(folder, {})), mine.get(folder)
            late = {path: commit for path, commit in was_behind.items() if path.startswith(f"{folder}/")}
            for path, commit in late.items():
                name = path.removeprefix(f"{folder}/")
                base.pop(name, None)
                base |= {name: blob} if (blob := bases[commit].get(folder, {}).get(name)) else {}
            self.behind |= late
            if folder in kept_out:
                message = tr("Not sent: the library's .gitignore lists it.")
                self.result.notes.append(Problem(message, path=f"{workspace.paths.root}/{folder}"))
                if folder in theirs:
                    self._report_on_remote(folder)
                continue
            if folder not in mine and os.path.lexists(f"{workspace.paths.root}/{folder}"):
                continue  # broken, or hidden by another of its id
            try:
                self._check_size(folder, theirs.get(folder, {}))
                if stored:
                    kept_back = self._merge_pack(folder, stored, base, theirs.get(folder, {}))
                else:
                    waiting = [path.removeprefix(f"{folder}/") for path in late]
                    kept_back = self._merge_absent(folder, base, theirs[folder], waiting)
            except Problem as problem:
                self.result.problems.append(problem)
                continue
            for path in (folder, *late):
                del self.behind[path]
            for path in (f"{folder}/{name}" for name in kept_back):
                self.behind[path] = late.get(path, since)
        self._merge_sets()
        self._note_private_files()
        history.record_new(workspace)
        self._report_held()
        return self.remote.commit_with(self.outgoing) if self.outgoing else ""

    def _by_pack(self, tree: Tree) -> dict[str, Tree]:
        """Groups a tree's files. A nested skill is grouped as it is on this machine, so that none looks deleted."""
        library = self.workspace.library
        here = {f"skills{listing.folder[len(library.root) :]}" for listing in library.listings}
        parts_here = {
            f"skills{listing.folder[len(library.root) :]}/{os.path.dirname(name)}"
            for listing in library.listings
            for name in listing.signatures
            if name.lower().endswith("/skill.md")
        }
        paths = [path for path in tree if path.startswith("skills/")]
        is_named = parts_by_text(paths, lambda path: self.remote.whole(tree[path]))

        def is_part(outer: str, inner: str) -> bool:
            if outer == "skills" or inner in here:
                return False
            return inner in parts_here or is_named(outer, inner)

        return {
            folder: {path[len(folder) + 1 :]: tree[path] for path in inside}
            for folder, inside in pack_folders(paths, is_part).items()
            if folder != "skills"
        }

    def _check_size(self, folder: str, theirs: Tree) -> None:
        if len(theirs) > MAX_FILES or sum(self.remote.sizes[f"{folder}/{name}"] for name in theirs) > MAX_BYTES:
            message = tr("The remote's pack is over the limit of {limit:,} files or 250 MiB.", limit=MAX_FILES)
            raise Problem(message, path=folder)

    def _merge_absent(self, folder: str, base: Tree, theirs: Tree, waiting: Collection[str]) -> set[str]:
        """For a pack that only the remote has in this folder. Returns the files that were kept back."""
        path, key = f"{self.workspace.paths.root}/{folder}", ids.from_name(os.path.basename(folder))
        # Only a removal with `skm remove`, or a move, spreads. A pack that merely vanished comes back.
        unchanged = _same(_without(base, waiting), _without(theirs, waiting))
        if unchanged and (key in self.workspace.dismissed or key in self.present):
            if successor := self._held_successor(folder, key, theirs):
                self.ids_on_remote[successor] = key
            else:
                self._send(folder, {}, theirs)
            return set()
        other = self.remote.files(theirs)
        refused = _refused(other)
        other = _without(other, refused)
        if namesake := self.present.get(reader.from_files(path, other).id):
            if namesake.info.id in self.held:  # until ours may take its place, the remote keeps this one
                self.ids_on_remote[namesake.info.id] = namesake.info.id
                raise audiences.held_back(namesake, self.audience)
            self._keep_both(namesake, other, [])
            self._send(folder, {}, theirs)
            return set()
        self._receive(path, {}, other, None)
        for name in sorted(refused):
            self._report_on_remote(f"{folder}/{name}")
        return refused

    def _merge_pack(self, folder: str, stored: Stored, base: Tree, theirs: Tree) -> set[str]:
        """Returns the files that were kept back. Those are neither sent, nor taken for deleted, nor replaced."""
        kept_back, on_remote = set(stored.kept_back), theirs
        base, theirs = _without(base, kept_back), _without(theirs, kept_back)
        mine = self._files_to_send(stored, theirs)
        local = {name: self.remote.blob_of(file) for name, file in mine.items()}
        # A file that was refused earlier never came here, so its absence is no edit.
        refused_earlier = [name for name in base if name not in local and f"{folder}/{name}" in self.behind]
        if not theirs and _same(local, _without(base, refused_earlier)):
            self._put_in_trash(stored)
        elif not _same(local, theirs):
            at_hand = {blob.id: mine[name].content for name, blob in local.items()}
            was, other = (self.remote.files(tree, at_hand) for tree in (base if theirs else {}, theirs))
            kept_back |= self._merge_files(folder, stored, was, mine, other, theirs)
        for name in sorted(kept_back & on_remote.keys()):
            # What holds a secret only here may be harmless there.
            there = self.remote.files({name: on_remote[name]})[name].content
            only_secret_here = stored.kept_back.get(name) is keep_back.Reason.SECRET and name not in stored.ignored
            if not only_secret_here or keep_back.reason_to_keep_back(name, there, ignored=()):
                self._report_on_remote(f"{folder}/{name}")
        return kept_back

    def _merge_files(
        self, folder: str, stored: Stored, base: Files, mine: Files, other: Files, theirs: Tree
    ) -> set[str]:
        """Returns the files that were refused: secrets from the remote, and what a `.gitignore` from there lists."""
        files, conflicts = pack_merge.merged(base, mine, other)
        # A file that the other machine deleted is judged too: it may have done so because the file is now ignored.
        refused = _refused(files, deleted=_without(mine, files)) if theirs else set()
        if conflicts:
            refused |= _refused(other)
        mine, other, files = (_without(side, refused) for side in (mine, other, files))
        if conflicts := [name for name in conflicts if name not in refused]:
            self._keep_both(stored, other, conflicts)
            files = mine
        else:
            files = self._with_merged_privacy(folder, files, base, mine, other)
        self._receive(f"{self.workspace.paths.root}/{folder}", mine, files, stored)
        if self._must_wait(stored, base, other):
            self.held[stored.info.id] = stored
            self.ids_on_remote[stored.info.id] = stored.info.id if theirs else ""
        else:
            self._send(folder, files, _without(theirs, refused))
        return refused

    def _must_wait(self, stored: Stored, *versions_on_remote: Files) -> bool:
        """Whether a server or hook from a private file has changed in a way that the user has yet to see."""
        if not self.user.holds.is_unseen(stored, self.audience):
            return False
        return all(pack.acts != stored.info.acts for pack in _readable(stored.folder, versions_on_remote))

    def _held_successor(self, folder: str, key: str, theirs: Tree) -> str:
        """The id of the held pack that the remote's was moved or renamed to, or ''."""
        if key in self.held:
            return key
        arriving = [held for held, known_as in self.ids_on_remote.items() if not known_as]
        for pack in _readable(folder, [self.remote.files(theirs)] if arriving else []):
            return next(
                (held for held in arriving if self.user.machine.history.has_had(self.held[held], pack.content)), ""
            )
        return ""

    def _report_held(self) -> None:
        """They are read anew, since the merge may have changed them."""
        for key in self.held:
            if stored := self.workspace.library.packs.get(key):
                self.result.unseen.append(sharing.unseen(stored, self.audience))
                self.result.notes.append(audiences.held_back(stored, self.audience))

    def _with_merged_privacy(self, folder: str, files: Files, base: Files, mine: Files, theirs: Files) -> Files:
        """A file stops being private only where somebody made it readable, not where it never was private."""
        result = dict(files)
        for name in files.keys() & base.keys() & mine.keys() & theirs.keys():
            opened_here = not mine[name].private and f"{folder}/{name}" in self.was_private_here
            if base[name].private and (opened_here or not theirs[name].private):
                result[name] = files[name]._replace(private=False)
        return result

    def _note_private_files(self) -> None:
        listed = {path for path, file in {**self.remote.tree, **self.outgoing}.items() if file and file.private}
        private_here = []
        for path in sorted(listed):
            with contextlib.suppress(OSError):
                if not os.stat(f"{self.workspace.paths.root}/{path}").st_mode & 0o044:
                    private_here.append(path)
        # One that was opened up just now stays listed, since the push that says so may yet fail.
        private_here += sorted((self.was_private_here & self.outgoing.keys()) - listed)
        self.workspace.state.put(facts.REMOTE_PRIVATE, private_here)

    def _files_to_send(self, stored: Stored, theirs: Tree) -> Files:
        files = stored.source.shared_files()
        for name in [name for name in files if not git.is_safe_path(name)]:
            del files[name]
            message = tr("Not sent: other systems can't have this name.")
            self.result.problems.append(Problem(message, path=f"{stored.folder}/{name}", fix=tr("Rename it.")))
        files |= ignored_files.still_tracking(files, earlier=ignored_files.tracked_note_in(stored.folder))
        if stored.listing.has_origin and (came := origin.of(stored.folder)) and not came.is_local:
            files[origin.FILE] = PackFile(came.text().encode(), False)
        # Windows has no modes, and must not take away those that other machines gave.
        if not disk.HAS_MODES:
            for name in files.keys() & theirs.keys():
                files[name] = files[name]._replace(executable=theirs[name].executable, private=theirs[name].private)
        return files

    def _put_in_trash(self, stored: Stored) -> None:
        workspace, key = self.workspace, stored.info.id
        workspace.dismiss(workspace.dismissed | {key})
        self.run.must(trash.put_away(workspace, self.run, workspace.state.trash, key, stored.folder))
        self.result.received.append(f"{key} (removed)")
        del self.present[key]

    def _report_on_remote(self, path: str) -> None:
        message = tr("This is on the remote, although it may not leave the library. It is neither sent nor received.")
        fix = tr("Remove it from the remote and its history with git, and change any password that was in it.")
        self.result.notes.append(Problem(message, path=path, fix=fix))

    def _keep_both(self, stored: Stored, theirs: Files, conflicts: list[str]) -> None:
        """Saves the remote's version as a new pack, which is on nowhere.

        Empty `conflicts` means that the remote has the pack in another folder.
        """
        contents = sorted((name, file.digest, file.executable) for name, file in theirs.items())
        key = ids.distinct(ids.suffixed(stored.info.id, "other"), repr(contents))
        files = _without(theirs, [origin.FILE])
        if pack_source.SKILL_YAML in reader.roles(files, key):
            files = kind_files.with_fields(files, {"id": None}, key)
        if not os.path.lexists(path := f"{self.workspace.paths.skills}/custom/{key}"):
            self._receive(path, {}, files, None)
            self._send(f"skills/custom/{key}", files, {})
        said = later("Both machines changed the place or the text of '{id}'. The other's is now '{key}'.")
        if conflicts:
            said = later("Both machines changed {files} of '{id}'. The other's is now '{key}'.")
        message = tr(said, files=", ".join(conflicts), id=stored.info.id, key=key)
        fix = remedies.MERGE_THEN_REMOVE.about(key)
        self.result.problems.append(Problem(message, path=path, fix=fix))

    def _receive(self, path: str, had: Files, files: Files, stored: Stored | None) -> None:
        taken = {name: file for name, file in files.items() if not any(map(file_stats.is_ignored, name.split("/")))}
        if taken == had:
            return
        pack = reader.from_files(path, taken)  # a pack that can't be read is not let in over one that can
        if not stored or pack.compliance != stored.info.compliance:
            admission.note_arrivals(self.workspace, self.run, {pack.id: pack.compliance})
        if stored:
            changes: PackFiles = {**dict.fromkeys(had.keys() - taken.keys()), **taken}
            changes = {name: file for name, file in changes.items() if file != had.get(name)}
            self.run.must(history.pack_edit(self.workspace, path, changes, pack.id, may_share=True))
        else:
            self.run.must(writer.new_folder(path, with_modes(taken), pack.id))
        self.result.received.append(pack.id)

    def _send(self, folder: str, files: Files, theirs: Tree) -> None:
        changes = dict.fromkeys(theirs.keys() - files.keys()) | {
            name: file for name, file in files.items() if theirs.get(name) != self.remote.blob_of(file)
        }
        self.outgoing |= {f"{folder}/{name}": file for name, file in changes.items()}
        self.result.sent += [os.path.basename(folder)] * bool(changes)

    def _merge_sets(self) -> None:
        """Member by member: what either side added is in, and what either took out is out."""
        mine = self.workspace.sets
        base, theirs = (
            Sets(_SETS, decode(self.remote.whole(tree[_SETS]), _SETS) if _SETS in tree else "")
            for tree in (self.base, self.remote.tree)
        )
        changes: dict[str, list[str] | None] = {}
        for name, label in (theirs.labels | mine.labels).items():
            was, one, other = (side.members.get(name) for side in (base, mine, theirs))
            sides = [side for side in (one, other) if side is not None]
            dropped = {pack for pack in was or () if any(pack not in side for side in sides)}
            kept = [pack for pack in dict.fromkeys([*(one or ()), *(other or ())]) if pack not in dropped]
            deleted = was is not None and {one, other} == {was, None} and mine.text is not None
            members = None if deleted else kept
            if members != (None if one is None else list(one)):
                changes[label] = members
        text = mine.with_members(changes) if changes else mine.text
        self.run.must(writer.edit(mine.path, mine.text, text))
        text = self._with_ids_on_remote(text)
        members_now = {name: set(members) for name, members in Sets(_SETS, text or "").members.items()}
        if members_now != {name: set(members) for name, members in theirs.members.items()}:
            self.outgoing[_SETS] = PackFile((text or "").encode())

    def _with_ids_on_remote(self, text: str | None) -> str | None:
        """The sets for the other machines, which must name a held pack as they have it, or not at all."""
        sets, changes = Sets(_SETS, text or ""), dict[str, list[str] | None]()
        for name, members in sets.members.items():
            there = [key for member in members if (key := self.ids_on_remote.get(member, member))]
            if there != list(members):
                changes[sets.labels[name]] = there
        return sets.with_members(changes) if changes else text
