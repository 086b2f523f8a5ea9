"""Whether a file that ruler or rulesync generated was edited by hand, so that replacing it would lose something."""

from __future__ import annotations

import os
import re
from functools import cached_property

from skills_manager.adapters import frontmatter
from skills_manager.base import disk, file_stats
from skills_manager.base.git import Repo
from skills_manager.base.paths import posix, relative
from skills_manager.base.problem import Problem
from skills_manager.library.other_managers.peer_sources import RULER, Source
from skills_manager.library.other_managers.peers import Output, Peer, is_mostly_in, lines_in

_COPIED_KEYS = ("description", "paths", "globs", "applyto", "allowed_tools", "argument_hint", "model")
_MOST_COMMITS = 200


class Edits:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer

    def found_in(self, path: str, output: Output) -> bool:
        """`path` is a file or a skill's folder, from the top of the project."""
        is_skill = os.path.isdir(f"{self.peer.root}/{path}")
        try:
            if not output.sources or self._text_differs(output):
                return True
            if self._frontmatter_differs(f"{path}/SKILL.md" if is_skill else path, output.sources):
                return True
            return is_skill and self._files_differ(f"{self.peer.root}/{path}", output.sources[0])
        except (Problem, OSError):
            return True

    def _text_differs(self, output: Output) -> bool:
        bodies = [source.body for source in output.sources]
        if self.peer.program == RULER and not self.peer.output_at("AGENTS.md"):
            bodies.append(self.peer.text("AGENTS.md"))  # ruler puts a hand-written one first in the other files
        lines = set(lines_in(output.text))
        if added := lines.difference(*map(lines_in, bodies)):
            return not added <= self._earlier_lines  # otherwise it is only out of date
        return any(is_mostly_in(output.text, one) and not lines >= set(lines_in(one.body)) for one in output.sources)

    @cached_property
    def _earlier_lines(self) -> set[str]:
        """The lines that the sources had in recent commits. With no answer from git, each difference is an edit."""
        options = ("--patch", "--format=", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature")
        repo, folders = Repo(self.peer.root), f":(glob)**/.{self.peer.program}/**"
        log = repo.ask("log", "--all", f"-{_MOST_COMMITS}", *options, "--", folders) if repo.top else ""
        return {line[1:].strip() for line in (log or "").split("\n")}

    def _frontmatter_differs(self, path: str, sources: list[Source]) -> bool:
        """Each tool has its own spelling, so this only looks for a word that no source has."""
        fields = frontmatter.split(self.peer.text(path), path).fields(path)
        theirs = " ".join(f"{one.name} {self.peer.text(relative(one.path, self.peer.root))}" for one in sources)
        values = " ".join(text for key in _COPIED_KEYS for text in fields.texts(key))
        return not _words(values) <= _words(theirs)

    def _files_differ(self, folder: str, source: Source) -> bool:
        """Whether the folder holds a link, or a file that its source lacks or has otherwise."""
        made_from_frontmatter = {"SKILL.md", *(["agents/openai.yaml"] if "codexcli" in source.fields.keys else [])}
        for base, folders, files in os.walk(folder):
            if any(os.path.islink(f"{base}/{name}") for name in (*folders, *files)):
                return True
            for name in (
                relative(f"{posix(base)}/{file}", folder) for file in files if not file_stats.is_ignored(file)
            ):
                original = self.peer.boundary.check(f"{os.path.dirname(source.path)}/{name}")
                if name not in made_from_frontmatter and not _is_copy(f"{folder}/{name}", original):
                    return True
        return False


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _is_copy(path: str, original: str) -> bool:
    """rulesync ends each text file with one newline."""
    first, second = disk.read(path), disk.read(original)
    if not first or not second:
        return False
    is_small = first.data is not None and second.data is not None
    is_alike = is_small and (first.data or b"").rstrip() == (second.data or b"").rstrip()
    return is_alike or first.text_digest == second.text_digest
