"""Fetches the packs at a source, which is a git repository or a folder, into a scratch folder."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from skills_manager.adapters import ids
from skills_manager.adapters.pack_source import SKILL_MD
from skills_manager.base.language import tr
from skills_manager.base.paths import posix, relative
from skills_manager.base.problem import Problem
from skills_manager.library import git, reader
from skills_manager.library.ignored_files import IgnoredFiles
from skills_manager.library.origin import Origin
from skills_manager.library.pack_files import mode_of_copy
from skills_manager.library.reader import Source
from skills_manager.library.scan import MAX_BYTES, MAX_FILES, Scan


class Fetched(NamedTuple):
    origin: Origin
    source: Source


def pack_folders(paths: Iterable[str]) -> dict[str, list[str]]:
    """Groups file paths by the innermost pack folder that holds them. The top folder is ''."""
    paths = list(paths)
    pack_tops = {os.path.dirname(path) for path in paths if os.path.basename(path).lower() == "skill.md"}
    # As in a scan, only a SKILL.md makes a pack inside another. There, a skill.yaml is a companion file.
    yamls = [path for path in paths if os.path.basename(path).lower() in ("skill.yaml", "skill.yml")]
    for folder in sorted(map(os.path.dirname, yamls)):
        parts = folder.split("/")
        if pack_tops.isdisjoint("/".join(parts[:depth]) for depth in range(len(parts))):
            pack_tops.add(folder)
    folders: dict[str, list[str]] = {}
    for path in paths:
        folder = os.path.dirname(path)
        while folder and folder not in pack_tops:
            folder = os.path.dirname(folder)
        if folder in pack_tops:
            folders.setdefault(folder, []).append(path)
    return folders


class Fetcher:
    """Fetches each repository and ref only once. The packs that it returns can be read as long as `scratch` exists."""

    def __init__(self, scratch: str) -> None:
        self.scratch = posix(scratch)
        self._commits: dict[tuple[str, str], tuple[git.Repository, str]] = {}

    def _fetch(self, url: str, ref: str) -> tuple[git.Repository, str]:
        if (url, ref) not in self._commits:
            repository = git.Repository(tempfile.mkdtemp(dir=self.scratch))
            self._commits[url, ref] = repository, repository.fetch(url, ref)
        return self._commits[url, ref]

    def _with_ref_split_off(self, origin: Origin) -> Origin:
        """Splits a web link's `REF/PATH` into the two. A branch's name may hold slashes, so we ask the repository."""
        if not origin.path or origin.path.startswith("/"):
            return structs.replace(origin, path=origin.path.strip("/"))
        names = git.Repository(tempfile.mkdtemp(dir=self.scratch)).branches(origin.source)
        fitting = [name for name in names if f"{origin.path}/".startswith(f"{name}/")]
        named = max(fitting, key=len, default=origin.path.split("/")[0])
        return structs.replace(origin, ref=origin.ref or named, path=origin.path[len(named) + 1 :]).checked()

    def offered(self, origin: Origin) -> tuple[list[Fetched], list[Problem]]:
        """Returns all the packs under a source that the user typed, and a problem for each one that can't be read."""
        return self._packs(self._with_ref_split_off(origin), "", exact=False)

    def one(self, origin: Origin, commit: str = "") -> Fetched | None:
        """The pack at a recorded origin, at `commit` or else at its ref. None if it is not there."""
        found, problems = self._packs(origin.checked(), commit, exact=True)
        if problems:
            raise problems[0]
        return next(iter(found), None)

    def _packs(self, origin: Origin, commit: str, *, exact: bool) -> tuple[list[Fetched], list[Problem]]:
        url, problems = origin.source, list[Problem]()
        if os.path.isdir(url) and not any(os.path.exists(f"{url}/{name}") for name in (".git", "HEAD")):
            top, ignored_files = url, IgnoredFiles(url)
        else:
            ignored_files = None  # all that a commit holds is tracked
            repository, commit = self._fetch(url, commit or origin.ref)
            name = ids.from_name(os.path.basename(url.rstrip("/")).removesuffix(".git"))
            top = f"{posix(tempfile.mkdtemp(dir=self.scratch))}/{name}"
            problems = _unpack(repository, commit, origin.path, exact, top)
        start, found = f"{top}/{origin.path}".rstrip("/"), []
        if not (git.is_safe_path(origin.path or "x") and os.path.isdir(start)):
            return [], problems
        scan = Scan(start, foreign=True)
        for conflict_copy in () if exact else scan.conflict_copies:
            conflict_copy.path, conflict_copy.fix = relative(conflict_copy.path, top), ""
            problems.append(conflict_copy)
        for listing in scan.packs:
            if exact and listing.folder != start:
                continue
            try:
                if listing.error:
                    raise listing.error
                source = reader.read(listing, ignored_files.of(listing) if ignored_files else {})
            except Problem as problem:
                problem.path = relative(problem.path, top)
                problems.append(problem)
                continue
            is_one_file = SKILL_MD in reader.roles(source.files, source.folder)
            if is_one_file and source.pack.name.isascii():
                source.pack.id = ids.from_name(source.pack.name)
            path = relative(listing.folder + "/", top).rstrip("/")
            typed = source.pack.typed if is_one_file and path and source.pack.typed != source.pack.id else ""
            came_from = Origin(git.without_credentials(url), origin.ref, path, commit, source.pack.content, typed)
            found.append(Fetched(came_from, source))
        return found, problems


def _unpack(repository: git.Repository, commit: str, under: str, exact: bool, top: str) -> list[Problem]:
    """Writes the packs under the path `under` of a commit to `top`. Returns a problem for each that is too large."""
    problems = []
    blobs, sizes = repository.tree(commit)
    for folder, paths in pack_folders(blobs).items():
        if folder != under and (exact or not f"{folder}/".startswith(f"{under}/".lstrip("/"))):
            continue
        if len(paths) > MAX_FILES or sum(sizes[path] for path in paths) > MAX_BYTES:
            message = tr("The pack is over the limit of {limit:,} files or 250 MiB.", limit=MAX_FILES)
            problems.append(Problem(message, path=folder))
            continue
        repository.extract({f"{top}/{path}": blobs[path] for path in paths})
        for path in paths:
            os.chmod(f"{top}/{path}", mode_of_copy(blobs[path].executable, private=False))
    return problems
