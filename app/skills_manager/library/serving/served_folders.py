"""Finds the skills and commands that the MCP server serves from `SKILL2MCP_SKILL_DIRS`, outside any library."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial

from skills_manager.adapters import headers, ids, pack_source
from skills_manager.base import disk
from skills_manager.base.boundary import Boundary
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES, clean, decode, decode_saved, too_large
from skills_manager.library import reader
from skills_manager.library.files.ignored_files import IgnoredFiles
from skills_manager.library.files.keep_back import reason_to_keep_back
from skills_manager.library.files.scan import Listing, Scan
from skills_manager.library.reader import Source
from skills_manager.library.tool_files.rule_files import is_about_its_folder


def find(folders: tuple[str, ...], boundary: Boundary, warn: Callable[[Problem], None]) -> Iterator[tuple[str, Source]]:
    """Yields each skill and command with its path. Skills come first, so that they win when two want the same name."""
    skills: dict[str, Callable[[], Source | None]] = {}
    commands: dict[str, Callable[[], Source | None]] = {}
    for folder in filter(os.path.isdir, folders):
        try:
            scan = Scan(folder, foreign=True, check=boundary.check)
        except Problem as problem:
            warn(problem)
            continue
        for left_out in scan.problems + scan.conflict_copies + scan.refused:
            warn(left_out)
        ignored_files = IgnoredFiles(folder)
        skills |= {listing.folder: partial(_skill, listing, ignored_files) for listing in scan.packs}
        for path in sorted(scan.loose, key=lambda path: (path.count("/"), path)):
            if path.lower().endswith(".md") and not is_about_its_folder(os.path.basename(path)[:-3]):
                commands[path] = partial(_command, path)
    for path, read in (skills | commands).items():
        try:
            if not path.isprintable():
                raise Problem("This name is not plain text.", path=path, fix="Rename it.")
            if (source := read()) and not _is_ours(source):
                yield path, source
        except Problem as problem:
            warn(problem)
        except OSError as error:
            warn(Problem.from_os(error, path))


def to_watch(folders: tuple[str, ...], boundary: Boundary) -> Iterator[str]:
    """The folders to watch for changes.

    That includes where linked skills really are, because a watcher sees no change through a link.
    """
    for folder in filter(boundary.lets, folders):
        yield folder
        with contextlib.suppress(Problem):  # `find` reports it
            yield from [one.link for one in Scan(folder, foreign=True, check=boundary.check).packs if one.link]


@dataclass(frozen=True)
class _CacheKey:
    """The key under which a read skill is cached. Two are equal if nothing that the skill depends on has changed."""

    state: tuple[object, ...]
    listing: Listing = field(compare=False)
    ignored_files: IgnoredFiles = field(compare=False)


def _skill(listing: Listing, ignored_files: IgnoredFiles) -> Source:
    if listing.error:
        raise listing.error
    ignore_mark = ignored_files.mark(listing)
    key = _CacheKey((listing.folder, tuple(listing.signatures.items()), ignore_mark), listing, ignored_files)
    is_settled = ignore_mark and all(listing.signatures.values())
    return (_read if is_settled else _read.__wrapped__)(key)


@lru_cache(4096)
def _read(key: _CacheKey) -> Source:
    """Reads a skill. It is cached because every request needs every skill, and few have changed."""
    return reader.read(key.listing, key.ignored_files.of(key.listing))


def _command(path: str) -> Source | None:
    folder, name = os.path.split(path)
    found = disk.read(path)
    if not found or reason_to_keep_back(name, found.data or b"", ignored=()):
        return None
    if found.size > MAX_TEXT_BYTES:
        raise too_large(path)
    pack = pack_source.from_skill_md(name[: -len(".md")], decode(found.data or b"", path), path)
    pack.digest = found.digest
    return Source(folder, pack, {name: found}, {})


def _is_ours(source: Source) -> bool:
    """Whether sync wrote this. A copy of our output under another name counts as the user's own."""
    companions = {file.path for file in source.pack.files}
    texts = (
        clean(decode_saved(found.data or b"", source.folder))
        for name, found in source.files.items()
        if name not in companions
    )
    return any(
        stamp and source.pack.id in (stamp.pack, ids.from_name(stamp.written_as)) for stamp in map(headers.find, texts)
    )
