"""The skills and rules that stand in a tool's places, whoever put them there."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skills_manager.adapters import headers
from skills_manager.adapters.documents.marked_text import SharedFile
from skills_manager.adapters.tools import Places
from skills_manager.base import disk, file_stats
from skills_manager.base.boundary import Boundary
from skills_manager.base.paths import join, posix, real
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.settings.toolbox import Toolbox

Level = Literal["project", "user"]
Form = Literal["skill", "command", "text"]
_COMMAND = re.compile(r"^Read `[^`\n]*SKILL\.md` (?:when this applies|before you start)\.$", re.M)


class Load(NamedTuple):
    name: str
    form: Form
    path: str
    level: Level
    certain: bool = True
    """False where only some editions or settings of the tool read that place."""
    text: str = ""
    """Of a rule."""


class Installed:
    """One scope as its tools see it: a project's places and the user's together. Each place is read once."""

    def __init__(self, toolbox: Toolbox, boundary: Boundary) -> None:
        self.toolbox, self.boundary, self.project = toolbox, boundary, boundary.project or None
        self._skills: dict[tuple[str, bool], list[str]] = {}
        self._texts: dict[str, str] = {}

    def levels(self, tool: str) -> list[tuple[Level, str, Places]]:
        user: tuple[Level, str, Places] = ("user", self.toolbox.home, self.toolbox.native_places(tool, user=True))
        if not self.project:
            return [user]
        return [("project", self.project, self.toolbox.native_places(tool, user=False)), user]

    def text(self, path: str) -> str:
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
        """Those that lose to another of their name included."""
        nested, found = self.toolbox.tools[tool].loading.nested, dict[str, Load]()
        for level, base, places in self.levels(tool):
            roots = [(root, True) for root in places.skills]
            roots += [(root, False) for root in places.may_read if root.endswith("skills")]
            for root, certain in roots:
                resolved = real(join(base, root))
                for path in self.skill_files(join(base, root), nested):
                    folder = os.path.dirname(path)
                    same = real(folder) if os.path.islink(folder) else resolved + folder[len(join(base, root)) :]
                    found.setdefault(same, Load(os.path.basename(folder), "skill", path, level, certain))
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
        """The files at a rule place."""
        folder, _, name = pattern.rpartition("/")
        if "{id}" not in name:
            return [pattern] if self.boundary.lets(pattern) and os.path.isfile(pattern) else []
        try:
            files = disk.walk(folder) if self.boundary.lets(folder) else ()
            return sorted(f"{folder}/{file}" for file in files if file.endswith(name.partition("{id}")[2]))
        except OSError:
            return []

    def rule_files(self, tool: str) -> Iterator[tuple[str, Level, bool]]:
        seen = set()
        for level, base, places in self.levels(tool):
            winner = next((path for path in places.first_of if os.path.isfile(join(base, path))), None)
            sure = [*(rule.path for rule in places.rules), *places.reads, *places.first_of]
            sure = [path for path in sure if path not in places.first_of or path == winner]
            for pattern, certain in [*((path, True) for path in sure), *((path, False) for path in places.may_read)]:
                for path in self.matching(join(base, pattern)):
                    if real(path) not in seen:
                        seen.add(real(path))
                        yield path, level, certain

    def rules(self, tool: str) -> list[Load]:
        """Our rule text. A pack that is split over several files counts once."""
        found = []
        for path, level, certain in self.rule_files(tool):
            text = self.text(path)
            texts = [block.text for block in SharedFile(text).blocks] or [clean(text)]
            for one in texts:
                stamp = headers.find(one)
                if stamp and "." not in stamp.pack and not re.search(r"\.\d+\.", os.path.basename(path)):
                    form: Form = "command" if _COMMAND.search(one) else "text"
                    found.append(Load(stamp.pack, form, path, level, certain, one))
        return found

    def loads(self, tool: str) -> dict[str, list[Load]]:
        by_name = defaultdict(list)
        for load in (*self.skills(tool), *self.rules(tool)):
            by_name[load.name].append(load)
        return dict(sorted(by_name.items()))


def is_doubled(loads: list[Load]) -> bool:
    """An always-loaded pack has one entry and one text. A second of either is paid for twice."""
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
        yield from [f"{path}/{entry.name}" for entry in inside if entry.name.lower() == "skill.md" and may_read(entry)][
            :1
        ]
        if depth and any(entry.is_dir(follow_symlinks=False) for entry in inside):
            yield from _skill_files(path, depth - 1, boundary)
