"""Finds skills, rules and commands to import, and works out the files that each would have as a pack."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import structs

from skills_manager.adapters import headers, ids, pack_source, yaml_write
from skills_manager.adapters.globs import without_braces
from skills_manager.adapters.pack import MANUAL, SKILL, Pack
from skills_manager.adapters.pack_source import ROLES, SKILL_MD
from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.paths import posix, read_text, real, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, decode_saved, digest
from skills_manager.library import archives, keep_back, origin, reader, rule_files, source_tree, whole_skill
from skills_manager.library.found import OURS, Found
from skills_manager.library.ignored_files import IgnoredFiles
from skills_manager.library.kind_candidates import KindFinder
from skills_manager.library.kind_files import own_files
from skills_manager.library.named_files import NamedFiles
from skills_manager.library.pack_files import Files, PackFile, with_modes
from skills_manager.library.scan import Check, Listing, Scan
from skills_manager.library.skills_lock import Entry, SkillsLocks
from skills_manager.library.source_tree import SourceTree
from skills_manager.settings.toolbox import Toolbox


def fingerprint(pack: Pack, values: dict[str, str] | None = None) -> str:
    """A digest that is equal for packs with the same text, files and scoping, whatever their names and descriptions.

    `values` are those of a server's references.
    """
    pack = with_values(pack, plain_values(values)) if values else pack
    files = [(file.path, file.text_digest) for file in pack.files]
    scoping: tuple[object, ...] = sorted(without_braces(pack.globs)), pack.load == "always"
    scoping += (MANUAL, pack.command) if pack.load == MANUAL else ()
    gist = pack.instructions.strip(), pack.constraints, yaml_write.dump(pack.frontmatter), scoping, files
    if pack.kind == SKILL:
        return digest(repr(gist).encode())
    return digest(repr((*gist, pack.kind, shared_settings(pack))).encode())


def plain_values(values: dict[str, str]) -> dict[str, str]:
    """Those that are no secrets. Two servers that differ in a token are one, and two that differ in these are not."""
    from skills_manager.adapters.kinds.secret_values import Hider

    return {name: value for name, value in values.items() if Hider("").variable(name, value) == value}


def with_values(pack: Pack, values: dict[str, str]) -> Pack:
    from skills_manager.adapters.kinds import variables

    return structs.replace(pack, settings=variables.filled(pack.settings, values)) if values else pack


def shared_settings(pack: Pack) -> str:
    """A pack's settings without those that go to one tool alone, as text that is equal for equal ones."""
    return json.dumps(
        {key: value for key, value in pack.settings.items() if key != "for_tool"}, sort_keys=True, indent=1
    )


class Finder:
    """Searches paths for what can be imported.

    Archives are unpacked under `scratch`, which has to exist until their packs are written.
    """

    def __init__(self, toolbox: Toolbox, scratch: str, *, split: bool, check: Check) -> None:
        self.check = check
        self.recogniser, self.scratch, self.split = rule_files.Recogniser(toolbox), scratch, split
        self._other_kinds = KindFinder(toolbox)
        self._locks = SkillsLocks(check)
        self._by_source: dict[str, dict[str, Found]] = {}
        """For each file of servers, so that it is read once however many of them are named."""
        folders = {path for tool in toolbox.tools for path in toolbox.native_places(tool, user=True).all_read()}
        self._user_places = sorted({*folders, *map(real, folders)}, key=len, reverse=True)

    def at(self, path: str) -> Iterator[Found]:
        """Yields everything in a folder, an archive or a single file."""
        try:
            self.check(path)
        except Problem as refusal:
            yield _refused(refusal)
            return
        if os.path.isfile(path) and os.path.basename(path).lower() in ("skill.md", "skill.yaml"):
            path = os.path.dirname(path)
        if os.path.isdir(path):
            yield from self._tree(path)
        elif os.path.isfile(file := os.path.dirname(path)):  # one server of a settings file
            if file not in self._by_source:
                self._by_source[file] = {found.source: found for found in self._file(file, "")}
            yield from filter(None, map(self._by_source[file].get, (file, path)))
        else:
            found = list(self._file(path, path))
            yield from found or [Found(path, skipped=tr("It holds nothing that can be a pack."))]

    def _tree(self, top: str) -> Iterator[Found]:
        try:
            scan = Scan(top, foreign=True, check=self.check)
        except Problem as problem:
            yield Found(top, error=problem)
            return
        yield from (Found(problem.path, skipped=problem.message) for problem in scan.problems + scan.conflict_copies)
        yield from map(_refused, scan.refused)
        ignored = IgnoredFiles(top)
        for listing in scan.packs:
            at_user_level = any(within(listing.folder, place) for place in self._user_places)
            installed = self._locks.entry_for(listing.folder, at_user_level=at_user_level)
            find_tree = partial(self._source_of, listing.folder, top)
            # The top folder of an archive has the archive's name, which is not the skill's.
            is_unnamed = listing.folder == top and within(top, self.scratch)
            yield _from_folder(listing, ignored, find_tree, installed, is_unnamed=is_unnamed)
        while self._locks.problems:
            yield _refused(self._locks.problems.pop())
        for path in sorted(scan.loose):
            yield from self._file(path, top)

    def _source_of(self, folder: str, top: str) -> SourceTree:
        """Where the files that something in `folder` names may come from."""
        if within(folder, self.scratch):  # an archive
            return SourceTree(top)
        return source_tree.around(folder, top, self._user_places)

    def _file(self, path: str, top: str) -> Iterator[Found]:
        try:
            if path.lower().endswith(archives.SUFFIXES):
                if not within(path, self.scratch) and (path == top or archives.holds_a_skill(path)):
                    yield from self._archive(path)
            elif others := list(self._other_kinds.in_file(path, is_named=path == top)):
                yield from others
            elif recognised := self.recogniser.recognise(path, top):
                yield from self._rule(path, top, recognised)
        except Problem as problem:
            yield Found(path, error=problem)

    def _archive(self, path: str) -> Iterator[Found]:
        name = os.path.basename(path).rpartition(".")[0].lstrip(".") or "skill"
        folder = f"{posix(tempfile.mkdtemp(dir=self.scratch))}/{name}"
        os.mkdir(folder)
        left_out = archives.unpack(path, folder)
        found = list(self._tree(folder)) or [Found(path, skipped=tr("The archive holds no skill or rule."))]
        found[0].notes = [*found[0].notes, *left_out]
        for candidate in found:
            candidate.source, candidate.original = path, {}
            if candidate.error:
                candidate.error.path = candidate.error.path.replace(folder, path)
        yield from found

    def _rule(self, path: str, top: str, recognised: rule_files.Recognised) -> Iterator[Found]:
        text = read_text(path) or ""
        if os.path.islink(path) and (reason := keep_back.reason_to_keep_back(real(path), text.encode(), ignored=())):
            yield _refused(keep_back.left_out(path, reason))
            return
        ours = rule_files.is_ours(text)
        packs = [] if ours or not clean(text).strip() else rule_files.read(path, text, recognised, split=self.split)
        if not packs:
            yield Found(path, skipped=tr(OURS) if ours else tr("It holds no text of its own."))
        private = disk.HAS_MODES and bool(packs) and not os.stat(path).st_mode & 0o044
        for pack in packs:
            candidate = Found(path, pack, original={path: digest(text.encode())})
            named = {} if recognised.shared else self._bring_named_files(candidate, pack, top)
            candidate.files = with_modes(own_files(pack, private=private) | named)
            candidate.kind = "shared" if recognised.shared else "rule" if recognised.dialect else "command"
            yield candidate

    def _bring_named_files(self, candidate: Found, pack: Pack, top: str) -> Files:
        """Points a rule or command at copies of the files that it links to, and returns those."""
        if not any(sign in pack.instructions for sign in ("](", "]: ", "../", "CLAUDE_PLUGIN_ROOT")):
            return {}
        folder = os.path.dirname(real(candidate.source))
        named = NamedFiles(self._source_of(folder, top), folder, {}, is_skill=False)
        pack.instructions = named.rewritten(pack.instructions)
        if named.files:
            pack.files = reader.from_files(pack.id, own_files(pack) | named.files).files
        candidate.notes += named.notes
        return named.files


def _refused(why: Problem) -> Found:
    return Found(why.path, skipped=why.message, notes=[why])


def _from_folder(
    listing: Listing,
    ignored: IgnoredFiles,
    find_tree: Callable[[], SourceTree],
    installed: Entry | None,
    *,
    is_unnamed: bool,
) -> Found:
    """`installed` is what `npx skills` recorded about this skill, if it installed it."""
    candidate = Found(listing.folder, notes=listing.left_out)
    try:
        own = reader.roles(listing.signatures, listing.folder)
        candidate.source = f"{listing.folder}/{own.get(SKILL_MD) or own.get(pack_source.SKILL_YAML) or SKILL_MD}"
        if listing.error:
            raise listing.error
        source = reader.read(listing, ignored.of(listing))
        added, candidate.notes = whole_skill.complete(listing, source, find_tree)
        files = source.whole_copy() | added
        shared = {name: file for name, file in files.items() if name not in source.kept_back}
        # The copy may have gained a `.gitignore`, and has to be compared with the library as it will be there.
        pack = reader.from_files(listing.folder, shared) if source.kept_back or added else source.pack
    except Problem as problem:
        candidate.error = problem
        return candidate
    candidate.pack = pack
    candidate.original = {f"{listing.folder}/{name}": found.digest for name, found in source.files.items()}
    files |= {name: files[name]._replace(private=True) for name in source.kept_back}
    if SKILL_MD in own:
        stamp = headers.find(clean(decode_saved(source.files[own[SKILL_MD]].data or b"", candidate.source)))
        if stamp and stamp.written_as == os.path.basename(listing.folder):
            return Found(candidate.source, skipped=tr(OURS))
        # Its own name where that can be an id, so that its frontmatter comes back unchanged.
        if pack.name.isascii() or not ids.is_legal(os.path.basename(listing.folder)):
            pack.id = ids.from_name(pack.name)
        pack.typed = "" if is_unnamed else pack.typed
        typed = pack.typed if pack.typed != pack.id else ""
        # It stays one SKILL.md where `update` is to merge it with its upstream,
        # and where the pack's own files would collide with its companions, or be empty.
        if came := installed and installed.origin(source.shared_files(), pack.content):
            files[origin.FILE] = PackFile(structs.replace(came, typed=typed).text().encode(), False)
        elif pack.instructions.strip() and not any(name.lower() in ROLES for name in files if name != own[SKILL_MD]):
            del files[own[SKILL_MD]]
            files |= own_files(pack, private=source.pack.private)
        elif typed:
            text = decode_saved(source.files[own[SKILL_MD]].data or b"", candidate.source)
            text = pack_source.edit_skill_md(text, {"typed": typed}, pack.instructions, candidate.source)
            files[own[SKILL_MD]] = files[own[SKILL_MD]]._replace(content=text.encode())
    candidate.files = with_modes(files)
    return candidate
