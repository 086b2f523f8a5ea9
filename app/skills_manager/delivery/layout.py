"""The places in one scope, who reads each, and the fewest that reach a group of tools."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from skills_manager.adapters import at_imports
from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.adapters.formats.protocol import Format
from skills_manager.adapters.tools import Places, RulePlace
from skills_manager.base.paths import join, posix, real, relative
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.delivery import file_names, read_list
from skills_manager.library.originals import Role
from skills_manager.library.relinking import is_in_every_clone
from skills_manager.selection.scope import Scope
from skills_manager.sync import merge_leftovers

T = TypeVar("T")
SHARED_SKILLS = ".agents/skills"


class Place(NamedTuple):
    """A rule place. Two paths that are links to one file are one place."""

    path: str
    format_name: str
    format: Format
    readers: tuple[str, ...]
    payers: tuple[str, ...]
    """The readers, and the tools that may read it."""
    max_bytes: int
    max_chars: int


def fewest(tools: Iterable[str], options: dict[str, Sequence[T]], reach: dict[T, set[str]], avoid: set[str]) -> list[T]:
    """Picks few places that together reach all `tools`, by greedy set cover.

    Ties go to a place that reaches no tool in `avoid`, then to a tool's first choice.
    """
    everyone = [tool for tool in tools if options[tool]]
    left, chosen = set(everyone), list[T]()
    while left:
        waiting = [tool for tool in everyone if tool in left]
        forced = [options[tool][0] for tool in waiting if sum(tool in readers for readers in reach.values()) == 1]
        firsts = [options[tool][0] for tool in waiting]
        candidates = forced or [place for tool in waiting for place in options[tool]]
        best = max(
            candidates, key=lambda place: (len(reach[place] & left), -len(reach[place] & avoid), firsts.count(place))
        )
        chosen.append(best)
        left -= reach[best]
    for place in list(chosen):
        if set(everyone) <= set().union(*(reach[other] for other in chosen if other != place)):
            chosen.remove(place)
    return chosen


def _as_sync_leaves_it(text: str) -> MarkedText:
    """Git's conflict markers around our blocks are not the user's text."""
    untangled = merge_leftovers.untangle(text)
    return untangled.file if untangled else MarkedText(text)


class Layout:
    """Which tool reads which place in one scope, given the files that are there."""

    def __init__(self, scope: Scope, *, for_this_person: bool = False) -> None:
        """Files such as `CLAUDE.local.md` count only `for_this_person`, since committed output can't depend on them."""
        self.scope, self.root, self._for_this_person = scope, scope.root, for_this_person
        self.places: dict[str, Places] = {tool: file_names.places(scope, tool) for tool in scope.tools}
        self._imports: dict[tuple[str, str], str] = {}
        self._reads: dict[str, set[str]] = {}
        self._named: dict[str, str] = {}
        self._canonical: dict[str, str] = {}
        self._files: dict[str, MarkedText | None] = {}
        self._roots: dict[tuple[tuple[str, ...], ...], list[str]] = {}
        self.skill_roots = {tool: [self.same(path) for path in places.skills] for tool, places in self.places.items()}
        self.root_readers: dict[str, set[str]] = {}
        for tool, roots in self.skill_roots.items():
            for root in roots:
                self.root_readers.setdefault(root, set()).add(tool)
        self.rules = {tool: self._usable(tool) for tool in self.places}
        self._by_path: dict[str, Place] = {}

    def same(self, path: str) -> str:
        """One spelling for all the paths that lead to one place."""
        if path not in self._canonical:
            self._canonical[path] = self._named.setdefault(real(join(self.root, path)), path)
        return self._canonical[path]

    def _exists(self, path: str) -> bool:
        full, without = join(self.root, path), self.scope.trial.without
        return os.path.exists(full) and not (without and real(full) in without)

    def text(self, path: str) -> str | None:
        """None where there is no file that we could read. Sync reports why."""
        try:
            return self.scope.boundary.read_text(join(self.root, path)) if self._exists(path) else None
        except Problem:
            return None

    def shared_file(self, path: str) -> MarkedText | None:
        if path not in self._files:
            self._files[path] = None if (text := self.text(path)) is None else _as_sync_leaves_it(text)
        return self._files[path]

    def users_text(self, path: str) -> str:
        """The text of a shared file without our blocks."""
        file = self.shared_file(path)
        return file.user_text if file else ""

    def _usable(self, tool: str) -> list[RulePlace]:
        """The tool's rule places that can be used here.

        If there is a choice, it skips those where a file is in a folder's way, or where a new file would hide another
        tool's.
        """
        rules = list(self.places[tool].rules)
        first_of = self.places[tool].first_of
        if rules and rules[0].path in first_of:
            earlier = first_of[: first_of.index(rules[0].path)]
            # An override file is one person's, so the committed blocks stay where they are and `doctor` says so.
            winner = next((path for path in earlier if "override" not in path and self.users_text(path).strip()), None)
            rules[0] = RulePlace(winner, rules[0].format) if winner else rules[0]
        if rules and rules[0].named_in:
            named = read_list.listed(self.users_text(rules[0].named_in)) or ()
            usable = [path for path in named if re.fullmatch(r"(?:\w[\w .-]*/)*\w[\w .-]*\.md", path)]
            rules[0] = RulePlace(usable[0], rules[0].format) if usable else rules[0]
        good = [rule for rule in rules if self._is_free(rule) and not self._would_hide(rule.path, tool)]
        return good if any(rule.takes != "command" for rule in good) else rules

    def _is_free(self, rule: RulePlace) -> bool:
        path = join(self.root, rule.path)
        if "{id}" not in path:
            return not os.path.isdir(path)
        hides = any(os.path.isfile(join(self.root, other)) for other in rule.hides)
        return os.path.isdir(folder := os.path.dirname(path)) or not (os.path.isfile(folder) or rule.if_there or hides)

    def _would_hide(self, path: str, owner: str) -> bool:
        lists = [places.first_of for tool, places in self.places.items() if tool != owner]
        comes_early = path != "AGENTS.md" and any(path in first_of[:-1] for first_of in lists)
        return comes_early and not self.users_text(path).strip()

    def reads(self, tool: str) -> set[str]:
        """The rule places that the tool reads here, once each of them is written."""
        if tool not in self._reads:
            written = {rule.path for rules in self.rules.values() for rule in rules}
            self._reads[tool] = self.loads(tool, written) | self.imported(tool, [self.import_for(tool)], whole=True)
        return self._reads[tool]

    def loads(self, tool: str, written: Collection[str] = (), folder: str = "") -> set[str]:
        """The places that the tool reads by itself, in `folder` or at the top. `written` will hold blocks of ours."""
        places = self.places[tool]
        if folder:
            paths = [f"{folder}/{name}" for name in (*places.nested, *self._fallback(tool))]
        else:
            first = [path for path in places.first_of if path in written or self.users_text(path).strip()][:1]
            # `.clinerules` can be one file in place of a folder.
            own = [rule.path for rule in self.rules[tool]] + [
                one.path.partition("/{id}")[0] for one in places.rules[:1]
            ]
            paths = [*own, *places.reads, *first, *self._fallback(tool), *self._local(tool)]
        return set(map(self.same, paths)) | self.imported(tool, paths)

    def _local(self, tool: str) -> list[str]:
        local = self.places[tool].local
        return [local] if self._for_this_person and local and self._exists(local) else []

    def _fallback(self, tool: str) -> list[str]:
        places = self.places[tool]
        has_its_own = self._local(tool) or any(map(self._exists, places.reads))
        return [places.fallback] if places.fallback and not has_its_own else []

    def imported(self, tool: str, paths: Iterable[str], *, whole: bool = False) -> set[str]:
        """The files that these bring in by `@path`, at any depth. With `whole`, they themselves count too."""
        waiting = [path for path in paths if path and "{id}" not in path] if self.places[tool].imports else []
        found = set(map(self.same, waiting)) if whole else set()
        while waiting:
            path = waiting.pop()
            for word in at_imports.found_in(self.users_text(path)):
                target = posix(os.path.normpath(join(os.path.dirname(join(self.root, path)), word)))
                if os.path.isfile(target) and (name := self.same(relative(target, self.root))) not in found:
                    found.add(name)
                    waiting.append(name)
        return found

    @cached_property
    def main_sources(self) -> dict[str, str]:
        """For each folder ('' is the top), the pack of the instruction file that tools with none of their own get."""
        scope, found = self.scope, dict[str, list[str]]()
        for key, variants in scope.in_place.variants.items() if scope.in_place else ():
            first = variants[0].original
            is_on = key in scope.reasons or (self._for_this_person and key in scope.personal_packs)
            if (
                is_on
                and first.role is Role.INSTRUCTIONS
                and os.path.basename(first.path) not in scope.toolbox.local_files
            ):
                found.setdefault(relative(first.place, self.root), []).append(key)
        order = scope.in_place.precedence if scope.in_place else None
        return {folder: min(keys, key=order) if order else keys[0] for folder, keys in found.items()}

    def own_instructions(self, tool: str, written: Collection[str] = (), folder: str = "") -> list[str]:
        """The instruction files with the user's text that the tool loads in a folder."""
        local = self.imported(tool, self._local(tool), whole=True) & set(map(self.same, self._local(tool)))
        loaded = self.loads(tool, written, folder) - local
        return sorted(path for path in loaded if "{id}" not in path and self.users_text(path).strip())

    def import_for(self, tool: str, folder: str = "") -> str:
        """The instruction file that a line `@path` of ours brings to the tool, or ''."""
        if (tool, folder) not in self._imports:
            self._imports[tool, folder] = self._import_for(tool, folder)
        return self._imports[tool, folder]

    def _import_for(self, tool: str, folder: str) -> str:
        if self.scope.is_user:  # Gemini CLI refuses an import from another tool's folder
            return ""
        chosen = (
            (self.scope.inherited | self.scope.chosen).get(self.main_sources.get(folder, ""))
            if self.main_sources
            else None
        )
        if not chosen or not self.places[tool].imports or self.own_instructions(tool, folder=folder):
            return ""
        path = relative(chosen.originals[0].path, self.root)
        # Gemini CLI puts an error in place of an `@word` that names no file. A copy has backticks around those.
        words = at_imports.found_in(self.users_text(path))
        named = (join(os.path.dirname(chosen.originals[0].path), word) for word in words)
        is_safe = all(os.path.isfile(file) and is_in_every_clone(file, self.root) for file in named)
        return path if is_safe and not re.search(r"\s", path) else ""

    def place(self, rule: RulePlace) -> Place:
        path = self.same(rule.path)
        if path not in self._by_path:
            readers = tuple(tool for tool in self.places if path in self.reads(tool))
            payers = tuple(
                t for t, places in self.places.items() if t in readers or path in map(self.same, places.may_read)
            )
            twins = [other for rules in self.rules.values() for other in rules if self.same(other.path) == path]
            form = self.scope.toolbox.formats[rule.format]
            max_bytes = min((other.max_bytes for other in twins if other.max_bytes), default=MAX_TEXT_BYTES)
            max_chars = min((other.max_chars for other in twins if other.max_chars), default=MAX_TEXT_BYTES)
            self._by_path[path] = Place(path, rule.format, form, readers, payers, max_bytes, max_chars)
        return self._by_path[path]

    def own_place(self, tool: str, *, command: bool, always: bool, globs: bool, personal: bool) -> Place | None:
        """Where to write such a rule for the tool. For a pack with globs, a format that supports them is preferred."""
        takes = {"all", *(["command"] if command else []), *(["always"] if always else [])}
        places = [self.place(rule) for rule in self.rules[tool] if rule.takes in takes]
        if self.places[tool].imports and places and places[0].format.SHARED:
            # A block in a file that it imports reaches it, so one in its own file as well would come twice.
            others = (self.place(rule) for rules in self.rules.values() for rule in rules if rule.takes == "all")
            places = [one for one in others if one.format.SHARED and tool in one.readers and one not in places] + places
        places = [place for place in places if not (personal and place.format.SHARED)]
        return next((place for place in places if globs and place.format.SCOPED), places[0] if places else None)

    def roots_for(self, tools: tuple[str, ...], has: tuple[str, ...] = ()) -> list[str]:
        """The skill folders that reach `tools`, and where possible none of those that `has` the skill already.

        A tool with no skills of its own still needs the folder that its command block names.
        """
        if (tools, has) not in self._roots:
            options: dict[str, Sequence[str]] = {
                tool: [root for root in roots if self.root_readers[root].isdisjoint(has)] or roots
                for tool, roots in self.skill_roots.items()
            }
            roots = fewest(tools, options, self.root_readers, self.places.keys() - tools)
            if not roots and any(self.rules[tool] for tool in tools):
                roots = [self.same(join(self.root, SHARED_SKILLS) if self.scope.is_user else SHARED_SKILLS)]
            self._roots[tools, has] = roots
        return self._roots[tools, has]

    def hidden_by(self, path: str) -> dict[str, list[str]]:
        """The user's files that a file of ours alone would hide, each with the tools that it hides it from."""
        hidden: dict[str, list[str]] = {}
        if self.users_text(path).strip():
            return hidden
        toolbox = self.scope.toolbox
        for name, tool in toolbox.tools.items():
            if not (tool.user if self.scope.is_user else tool.project).first_of:
                continue
            # With sources in place, a tool that is on gets the text itself.
            if self.main_sources or not (name in self.places or toolbox.detected(name)):
                continue
            first_of = toolbox.native_places(name, user=self.scope.is_user).first_of
            winner = next((other for other in first_of if self.users_text(other).strip()), None)
            earlier = first_of[: first_of.index(winner)] if winner else ()
            if winner and path in earlier and os.path.basename(path) not in self.users_text(winner):
                hidden.setdefault(winner, []).append(tool.name)
        return hidden
