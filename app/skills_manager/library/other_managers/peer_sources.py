"""Reads the rules, commands and skills that ruler and rulesync generate their output from."""

from __future__ import annotations

import os
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from skills_manager.adapters import frontmatter
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.yaml_read import Mapping
from skills_manager.base.boundary import Boundary
from skills_manager.base.paths import posix, relative
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean

RULER, RULESYNC = "ruler", "rulesync"
_FETCHED = ".curated/"
"""Where rulesync puts what it fetched from other repositories."""


class Sort(Enum):
    RULE = auto()
    COMMAND = auto()
    SKILL = auto()


class Source(NamedTuple):
    sort: Sort
    name: str
    """A skill's folder name. For a rule or command, its path below their folder without `.md`, as in `git/commit`."""
    path: str
    """Its Markdown file."""
    fields: Fields
    body: str

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2]


class Sources(NamedTuple):
    found: list[Source]
    """Rules are in the order in which the program joins them."""
    unreadable: list[Problem]


def read(boundary: Boundary, folder: str, program: str) -> Sources:
    """The sources in `folder`, which is a `.ruler` or a `.rulesync`."""
    sources = Sources([], [])
    for sort, name, path in _listed(boundary, folder, program):
        try:
            text = clean(boundary.read_text(path) or "")
            if program == RULER and sort is Sort.RULE:  # ruler copies the whole file, frontmatter included
                sources.found.append(Source(sort, name, path, Fields(Mapping(), path), text))
            else:
                document = frontmatter.split(text, path)
                sources.found.append(Source(sort, name, path, document.fields(path), document.content))
        except Problem as problem:
            sources.unreadable.append(problem)
    sources.found.sort(key=lambda source: not source.fields.flag("root", False))
    return sources


def _listed(boundary: Boundary, folder: str, program: str) -> Iterator[tuple[Sort, str, str]]:
    if program == RULER:
        names = _markdown_names(boundary, folder, skip=("skills", "agents"))
        first = "AGENTS" if "AGENTS" in names else "instructions"
        for name in sorted(names, key=lambda name: name != first):
            yield Sort.RULE, name, f"{folder}/{name}.md"
    else:
        for sort, below in ((Sort.RULE, f"{folder}/rules"), (Sort.COMMAND, f"{folder}/commands")):
            for name in _markdown_names(boundary, below):
                yield sort, name.removeprefix(_FETCHED), f"{below}/{name}.md"
    for skill in skill_folders(boundary, f"{folder}/skills"):
        yield Sort.SKILL, os.path.basename(skill), f"{skill}/SKILL.md"


def _markdown_names(boundary: Boundary, folder: str, skip: tuple[str, ...] = ()) -> list[str]:
    names = []
    for base, folders, files in os.walk(folder) if boundary.lets(folder) else ():
        if base == folder:
            folders[:] = [name for name in folders if name not in skip]
        names += [relative(f"{posix(base)}/{file}", folder) for file in files if file.endswith(".md")]
    return [name.removesuffix(".md") for name in sorted(names, key=str.casefold)]


def skill_folders(boundary: Boundary, folder: str) -> list[str]:
    """The skills at any depth below `folder`, linked ones included."""
    found = []
    for base, folders, _ in os.walk(folder) if boundary.lets(folder) else ():
        skills = [name for name in folders if os.path.lexists(f"{base}/{name}/SKILL.md")]
        found += [f"{posix(base)}/{name}" for name in skills]
        folders[:] = [name for name in folders if name not in skills]
    return sorted(found, key=lambda path: (_FETCHED in path, path))
