"""The places in one scope, who reads each, and the fewest that reach a group of tools."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from skills_manager.adapters.formats.protocol import Format
from skills_manager.adapters.tools import RulePlace
from skills_manager.base.paths import join, relative, within
from skills_manager.base.text import MAX_TEXT_BYTES
from skills_manager.delivery.reading import Reading
from skills_manager.selection.scope import Scope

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


class Layout(Reading):
    """Where in one scope we write for each tool."""

    def __init__(self, scope: Scope, *, for_this_person: bool = False) -> None:
        super().__init__(scope, for_this_person=for_this_person)
        self.skill_roots = {tool: [self.same(path) for path in places.skills] for tool, places in self.places.items()}
        self.root_readers: dict[str, set[str]] = {}
        for tool, roots in self.skill_roots.items():
            for root in roots:
                self.root_readers.setdefault(root, set()).add(tool)
        self._roots: dict[tuple[tuple[str, ...], ...], list[str]] = {}
        self._by_path: dict[str, Place] = {}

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
            if max_bytes < MAX_TEXT_BYTES and any(rule.path in self.places[tool].nested for tool in readers):
                max_bytes -= self._longest_chain(rule.path)
            max_chars = min((other.max_chars for other in twins if other.max_chars), default=MAX_TEXT_BYTES)
            self._by_path[path] = Place(path, rule.format, form, readers, payers, max_bytes, max_chars)
        return self._by_path[path]

    def _longest_chain(self, name: str) -> int:
        """Codex's limit is for all the files from the top down to the working folder, so the top must leave room.

        A nested instruction file under another name counts too, since the tool gets a copy of it.
        """
        sizes: dict[str, int] = {}
        for path in self.scope.in_place.instruction_files if self.scope.in_place else ():
            folder, _, file = relative(path, self.root).rpartition("/")
            if (
                folder
                and not folder.startswith(".")
                and (text := self.users_text(f"{folder}/{file}"))
                and (file == name or folder not in sizes)
            ):
                sizes[folder] = len(text.replace("\r\n", "\n").replace("\n", "\r\n").encode())
        return max((sum(size for above, size in sizes.items() if within(folder, above)) for folder in sizes), default=0)

    def own_place(self, tool: str, *, command: bool, always: bool, globs: bool, personal: bool) -> Place | None:
        """Where to write such a rule for the tool. For a pack with globs, a format that supports them is preferred."""
        takes = {"all", *(["command"] if command else []), *(["always"] if always else [])}
        places = [self.place(rule) for rule in self.rules[tool] if rule.takes in takes]
        places = [place for place in places if not (personal and place.format.SHARED)]
        return next((place for place in places if globs and place.format.SCOPED), places[0] if places else None)

    def only_borrows(self, tool: str, place: Place) -> bool:
        """Whether a tool that follows imports reads a place that is not its own."""
        return self.places[tool].imports and all(self.same(rule.path) != place.path for rule in self.rules[tool])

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
