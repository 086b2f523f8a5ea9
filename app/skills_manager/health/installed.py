"""Finds the skills and rules in a tool's folders, whoever put them there."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from skills_manager.adapters import at_imports, headers
from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.adapters.formats.protocol import points_to_its_text
from skills_manager.adapters.tools import Places
from skills_manager.base import disk, file_stats
from skills_manager.base.boundary import Boundary
from skills_manager.base.paths import join, posix, real
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.settings.toolbox import Toolbox
from skills_manager.sync.owners import is_pack

Level = Literal["project", "user"]
LoadedAs = Literal["skill", "command", "text"]
"""How a tool gets a pack: as a skill folder, as a rule that points to a SKILL.md, or as a rule with the text."""
_IMPORT_DEPTH = 4
_DIGIT_IMPORT = re.compile(r"@(?=[0-9_])")
"""As in `@01-style.md`. It is an import only where there is such a file, so `at_imports` leaves it out."""


class Load(NamedTuple):
    """One skill or rule that a tool loads."""

    name: str
    form: LoadedAs
    path: str
    level: Level
    certain: bool = True
    """False where only some editions or settings of the tool read that place."""
    text: str = ""
    """The text of a rule. It is '' for a skill."""


class Installed:
    """One scope as its tools see it: a project's places and the user's together. Each place is read once."""

    def __init__(self, toolbox: Toolbox, boundary: Boundary) -> None:
        self.toolbox, self.boundary, self.project = toolbox, boundary, boundary.project or None
        self._skills: dict[tuple[str, bool], list[str]] = {}
        self._texts: dict[str, str] = {}

    def levels(self, tool: str) -> list[tuple[Level, str, Places]]:
        """Each level that the tool reads here, with its base folder and the tool's places in it."""
        user: tuple[Level, str, Places] = ("user", self.toolbox.home, self.toolbox.native_places(tool, user=True))
        if not self.project:
            return [user]
        return [("project", self.project, self.toolbox.native_places(tool, user=False)), user]

    def text(self, path: str) -> str:
        """A file's text, or '' if it is missing, unreadable or behind a link out of the project."""
        if path not in self._texts:
            try:
                self._texts[path] = self.boundary.read_text(path) or ""
            except Problem:
                self._texts[path] = ""
        return self._texts[path]

    def skill_files(self, root: str, nested: bool) -> list[str]:
        if (root, nested) not in self._skills:
            self._skills[root, nested] = sorted(_skill_files(root, 4 if nested else 0, self.boundary))
        return self._skills[root, nested]

    def all_skills(self, tool: str) -> list[Load]:
        """Every skill in the tool's folders, including those that it skips in favour of another with the same name."""
        nested, found = self.toolbox.tools[tool].loading.nested, dict[str, Load]()
        for level, base, places in self.levels(tool):
            roots = [(root, True) for root in places.skills]
            roots += [(root, False) for root in places.may_read if root.endswith("skills")]
            for root, certain in roots:
                resolved = real(join(base, root))
                for path in self.skill_files(join(base, root), nested):
                    folder = os.path.dirname(path)
                    real_folder = real(folder) if os.path.islink(folder) else resolved + folder[len(join(base, root)) :]
                    found.setdefault(real_folder, Load(os.path.basename(folder), "skill", path, level, certain))
        return list(found.values())

    def skills(self, tool: str) -> list[Load]:
        """What the tool lists, once its own rule for two skills of one name has been applied."""
        rule, found = self.toolbox.tools[tool].loading.same_name, self.all_skills(tool)
        if rule in ("", "both"):
            return found
        winners: dict[str, Load] = {}
        for load in sorted(found, key=lambda load: load.level != rule):
            winners.setdefault(load.name, load)
        return list(winners.values())

    def matching(self, pattern: str) -> list[str]:
        """The existing files that a rule path matches. `{id}` in it stands for any name."""
        folder, _, name = pattern.rpartition("/")
        if "{id}" not in name:
            return [pattern] if self.boundary.lets(pattern) and os.path.isfile(pattern) else []
        try:
            files = disk.walk(folder) if self.boundary.lets(folder) else ()
            return sorted(f"{folder}/{file}" for file in files if file.endswith(name.partition("{id}")[2]))
        except OSError:
            return []

    def rule_files(self, tool: str, wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, Level, bool]]:
        """Each rule file that the tool reads, with its level and whether the tool is certain to read it.

        A file that is not `wanted` is left out, and so is what it imports.
        """
        seen = set()
        for level, base, places in self.levels(tool):
            winner = next((path for path in places.first_of if os.path.isfile(join(base, path))), None)
            sure = [*(rule.path for rule in places.rules), *places.reads, *places.first_of]
            sure = [path for path in sure if path not in places.first_of or path == winner]
            own_files = [path for path in (*places.reads, places.local) if path and os.path.exists(join(base, path))]
            sure += filter(None, [places.local, "" if own_files else places.fallback])
            for pattern, certain in [*((path, True) for path in sure), *((path, False) for path in places.may_read)]:
                waiting = [(path, 0) for path in self.matching(join(base, pattern))]
                while waiting:
                    path, depth = waiting.pop(0)
                    if (resolved := real(path)) not in seen and wanted(path):
                        seen.add(resolved)
                        yield path, level, certain
                        if places.imports and depth < _IMPORT_DEPTH:
                            waiting += [(file, depth + 1) for file in self._imported_by(path, level)]

    def _imported_by(self, path: str, level: Level) -> list[str]:
        """The files that a line `@path` brings in. For a project's file, only those inside the project."""
        text = _DIGIT_IMPORT.sub("@./", self.text(path))
        words = (self.toolbox.home + word[1:] if word[:2] == "~/" else word for word in at_imports.found_in(text))
        named = (real(join(os.path.dirname(path), word)) for word in words)
        return [file for file in named if (level == "user" or self.boundary.holds(file)) and os.path.isfile(file)]

    def rules(self, tool: str) -> list[Load]:
        """The rules of ours that the tool loads. A pack that is split over several files counts once."""
        found = []
        for path, level, certain in self.rule_files(tool):
            text = self.text(path)
            is_later_part = re.search(r"\.\d+\.", os.path.basename(path))
            texts = [block.text for block in MarkedText(text).blocks] or [clean(text)]
            for one in texts:
                stamp = headers.find(one)
                if stamp and is_pack(stamp.pack) and not is_later_part:
                    form: LoadedAs = "command" if points_to_its_text(one) else "text"
                    found.append(Load(stamp.pack, form, path, level, certain, one))
        return found

    def loads(self, tool: str) -> dict[str, list[Load]]:
        """The tool's skills and our rules, grouped by name."""
        by_name = defaultdict(list)
        for load in (*self.skills(tool), *self.rules(tool)):
            by_name[load.name].append(load)
        return dict(sorted(by_name.items()))


def is_doubled(loads: list[Load]) -> bool:
    """Whether a tool pays for a pack twice.

    An always-loaded pack rightly has one listing line and one rule text, so only a second of either counts.
    """
    texts = sum(load.form == "text" for load in loads)
    return texts > 1 or len(loads) - texts > 1


def _skill_files(folder: str, depth: int, boundary: Boundary) -> Iterator[str]:
    def may_read(entry: os.DirEntry[str]) -> bool:
        return not entry.is_symlink() or boundary.lets(posix(entry.path))

    try:
        entries = list(os.scandir(folder)) if boundary.lets(folder) else []
    except OSError:
        return
    for skill in entries:
        if skill.name.startswith(".") or file_stats.is_ignored(skill.name) or not may_read(skill):
            continue
        path = f"{folder}/{skill.name}"
        try:
            inside = list(os.scandir(path))
        except OSError:
            continue
        main_files = [entry.name for entry in inside if entry.name.lower() == "skill.md" and may_read(entry)]
        if main_files:
            yield f"{path}/{main_files[0]}"
        if depth and any(entry.is_dir(follow_symlinks=False) for entry in inside):
            yield from _skill_files(path, depth - 1, boundary)
