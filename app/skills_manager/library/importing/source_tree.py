"""The files around a skill at its source, from which those that it names are taken. Paths start at the source's top."""

from __future__ import annotations

import itertools
import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable

from skills_manager.base import closed_folders, disk, file_stats
from skills_manager.base.checkouts import checkout_of
from skills_manager.base.language import tr
from skills_manager.base.paths import real, relative, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.library.files import keep_back, secrets
from skills_manager.library.files.ignored_files import IgnoredFiles
from skills_manager.library.files.pack_files import PackFile, mode_of_copy
from skills_manager.library.files.scan import MAX_BYTES, MAX_FILES, OUR_NOTES, is_unicode
from skills_manager.library.network import git

# Small files that are read one by one. They come with the first request, which saves one for each.
_DESCRIBES_THE_SOURCE = re.compile(
    r"(?:^|/)(?:plugin|marketplace|hooks|\.?mcp)\.json$|^(?:LICEN[SC]E|COPYING)[^/]*$|(?:^|/)(?:commands|agents)/.*\.md$"
)
# Past this many requests, one for all the rest is quicker than more small ones.
_MOST_REQUESTS = 8


class SourceTree:
    """A source that is a folder on this machine."""

    def __init__(self, top: str) -> None:
        self.top = real(top)

    def names(self, path: str) -> list[str]:
        """The file at `path`, or the files below it. Empty if there is none inside the source."""
        if not os.path.exists(f"{self.top}/{path}"):  # the usual answer, and far quicker than resolving the path
            return []
        target = real(f"{self.top}/{path}")
        if not within(target, self.top) or not _is_content(relative(target, self.top)):
            return []
        if os.path.isfile(target):
            return [path]
        below = itertools.islice(disk.walk(target), MAX_FILES) if os.path.isdir(target) else ()
        return sorted(posixpath.join(path, name) for name in below if _is_content(name))

    def prepare(self, paths: Collection[str]) -> None:
        """Says that these files are about to be read, where it is quicker to get them all at once."""

    def text(self, path: str) -> bytes:
        """The content of a manifest or instruction file. One that is missing or over the limit counts as empty."""
        target = real(f"{self.top}/{path}")
        is_readable = self.names(path) == [path] and os.path.getsize(target) <= MAX_TEXT_BYTES
        return disk.whole(target, found) if is_readable and (found := disk.read(target)) else b""

    def file(self, path: str) -> PackFile:
        """Reads one of `names`. Raises for a file that may not leave its source."""
        target = real(f"{self.top}/{path}")
        found = disk.read(target) if os.path.getsize(target) <= MAX_BYTES else None
        if not found:
            raise _too_large(path)
        name = relative(target, self.top)
        file = PackFile.of(target, found, private=name in closed_folders.private_among(self.top, [name]))
        reason = keep_back.reason_to_keep_back(name, file.content, [name] if self._is_ignored(target) else [])
        # With the top's own name, so that `.codex/auth.json` is recognised.
        with_top = f"{os.path.basename(self.top)}/{name}"
        if secrets.has_secret_name(with_top) or secrets.TOOL_STATE.search(with_top):
            reason = keep_back.Reason.SECRET
        if reason:
            raise keep_back.left_out(f"{self.top}/{path}", reason)
        return file

    def _is_ignored(self, target: str) -> bool:
        return IgnoredFiles(self.top).hides(target)


class CommitTree(SourceTree):
    """A commit of a fetched repository. Files are written below `top`, a scratch folder, as they are asked for."""

    def __init__(
        self,
        repository: git.Repository,
        commit: str,
        top: str,
        fetch: Callable[[set[str]], None],
        *,
        follow_links: bool,
    ) -> None:
        """`fetch` gets blobs that a partial fetch left out."""
        super().__init__(top)
        self.repository, self._fetch, self._requests = repository, fetch, 0
        self.blobs, link_blobs, self.submodules = repository.entries(commit)
        self._sizes = repository.sizes()
        self._bring_blobs(set(link_blobs.values()))
        links = repository.link_targets({path: blob for path, blob in link_blobs.items() if self._sizes[blob] < 4096})
        self.dead_links = [link for link in links if not (follow_links and self._copy_target(link, links))]

    def _copy_target(self, link: str, links: dict[str, str]) -> bool:
        """Lists what a link leads to under the link's own name. Returns whether it leads to anything."""
        target = link
        for _ in range(8):  # a link may lead to another, or in a circle
            if target in links:
                target = posixpath.normpath(posixpath.join(posixpath.dirname(target), links[target]))
        # A link to a whole skill only shows it in a second place, and that skill is offered where it really is.
        is_a_skill = f"{target}/SKILL.md" in self.blobs
        names = [] if within(link, target) or is_a_skill or len(self.blobs) > 100 * MAX_FILES else self.names(target)
        names = [name for name in names if not (secrets.has_secret_name(name) or secrets.may_hold_login(name))]
        for name in names:
            self.blobs[link + name[len(target) :]] = self.blobs[name]
        return bool(names)

    def bring(self, paths: Iterable[str]) -> None:
        """Fetches in one request those of these files that are not here yet."""
        self._bring_blobs({self.blobs[path].id for path in paths})

    def _bring_blobs(self, wanted: set[str]) -> None:
        if all(blob in self._sizes for blob in wanted):
            return
        self._requests += 1
        takes_all = self._requests > _MOST_REQUESTS
        also = {blob.id for path, blob in self.blobs.items() if takes_all or _DESCRIBES_THE_SOURCE.search(path)}
        self._fetch((wanted | also) - self._sizes.keys())
        self._sizes = self.repository.sizes()
        if wanted - self._sizes.keys():
            raise git.Damaged(tr("The server did not send all the files."), fix=tr("Try again later."))

    def size(self, paths: Collection[str]) -> int:
        self.bring(paths)
        return sum(self._sizes[self.blobs[path].id] for path in paths)

    def names(self, path: str) -> list[str]:
        below = (
            [path] if path in self.blobs else [name for name in self.blobs if not path or name.startswith(f"{path}/")]
        )
        return list(filter(_is_content, below))

    def text(self, path: str) -> bytes:
        is_readable = path in self.blobs and self.size([path]) <= MAX_TEXT_BYTES
        return self.repository.run("cat-file", "blob", self.blobs[path].id) if is_readable else b""

    def prepare(self, paths: Collection[str]) -> None:
        if self.size(paths) > MAX_BYTES:
            raise _too_large(posixpath.commonpath(list(paths)))
        self.extract([path for path in paths if not os.path.exists(f"{self.top}/{path}")])

    def extract(self, paths: Collection[str]) -> None:
        self.repository.extract({f"{self.top}/{path}": self.blobs[path] for path in paths})
        for path in paths:
            os.chmod(f"{self.top}/{path}", mode_of_copy(self.blobs[path].executable, private=False))

    def file(self, path: str) -> PackFile:
        if self.size([path]) > MAX_BYTES:
            raise _too_large(path)
        if not os.path.exists(f"{self.top}/{path}"):
            self.extract([path])
        return super().file(path)

    def _is_ignored(self, target: str) -> bool:
        return False  # all that a commit holds is tracked


def around(folder: str, named: str, user_places: Iterable[str]) -> SourceTree:
    """The source of a skill or rule in `folder`, which was found by searching the path `named`."""
    folder, home = real(folder), real("~")
    tops = [os.path.dirname(place) for place in user_places if within(folder, place)][:1]
    if checkout := checkout_of(folder):
        tops.append(checkout.top)
    # With no repository, the source is what the user named, or the folder that holds `skills/`.
    if os.path.basename(parent := os.path.dirname(folder)) == "skills":
        tops.append(os.path.dirname(parent))
    tops.append(real(named))
    return SourceTree(next((top for top in tops if within(folder, top) and not within(home, top)), folder))


def _is_content(path: str) -> bool:
    parts = path.split("/")
    return is_unicode(path) and parts[-1] not in OUR_NOTES and not any(map(file_stats.is_ignored, parts))


def _too_large(path: str) -> Problem:
    return Problem(tr("The pack is over the limit of {limit}.", limit="250 MiB"), path=path)
