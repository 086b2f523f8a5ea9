"""Detects a project's languages and frameworks (its stack), and compares them with what each skill is about."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import yaml

from skills_manager import resources
from skills_manager.adapters.documents import json_settings
from skills_manager.base.boundary import Boundary
from skills_manager.base.language import tr
from skills_manager.base.paths import read_text
from skills_manager.base.problem import Problem

_DEPTH, _MOST_FOLDERS, _MOST_ENTRIES = 3, 400, 2000
_SKIPPED_FOLDERS = (
    "node_modules",
    "vendor",
    "venv",
    "env",
    "dist",
    "build",
    "target",
    "third_party",
    "__pycache__",
    "Pods",
)
_JSON_NEEDS = ("dependencies", "devDependencies", "peerDependencies", "require", "require-dev")
_WORDS_ABOUT_CODE = (
    "code|codebases?|projects?|apps?|applications?|modules?|packages?|programs?|programming|language|development|"
    "developers?|patterns|idioms|conventions|tests?|testing|concurrency|components?|hooks|crates?|gems?|services?|"
    "servers?|apis?|sdk|cli|mcp|backends?|frontends?|migrations?|models?|controllers?|widgets?|best practices|expert|"
    r"pro|style|performance|actors?|\d+(?:\.\d+)?\+?"
)
# A stack named after one of these is only how the skill works: "Edit PDFs using Python" is for any project.
_ONLY_A_MEANS = re.compile(
    r"(?:\b(?:using|uses|via|with|through|like|including|such as|e\.g\.,?|requires)\b|使用|通过|基于)[^.;]{0,40}$"
    r"|[(（][^)）]*$",
    re.I,
)


class Profile(NamedTuple):
    stack: list[str]
    foreign: list[tuple[str, str]]
    """The loaded skills that are for another stack, each as its name and the reason."""
    suggested: list[tuple[str, str]]
    """The packs that are off but suit this stack, each as its name and the reason."""


class _Stack(msgspec.Struct, forbid_unknown_fields=True):
    """One language or framework in `stacks.yaml`, whose header explains the keys."""

    of: str = ""
    files: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    everyday: tuple[str, ...] = ()


@functools.cache
def _stacks() -> dict[str, _Stack]:
    table = yaml.load(resources.STACKS.read_bytes(), yaml.CSafeLoader)
    return msgspec.convert(table, dict[str, _Stack])


@functools.cache
def _names() -> tuple[re.Pattern[str], dict[str, str]]:
    names = {word.lower(): name for name, stack in _stacks().items() for word in (*stack.words, *stack.everyday)}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<![a-z0-9])(?:{choices})(?![a-z0-9])", re.I | re.A), names


def report(project: str, loaded: Sequence[tuple[str, str]], off: Sequence[tuple[str, str]]) -> Profile:
    """`loaded` are the skills that the tools load and `off` the packs that are off, each as name and description."""
    used, written = _project_stacks(project)
    if not used:
        return Profile([], [], [])
    foreign, suggested = [], []
    for name, description in dict(loaded).items():
        subjects = subject(name, description)
        # One that also names a part of this project is of some use here, unless that is only its framework's language.
        others = set(_mentions(name, description)) - {_stacks()[one].of for one in subjects} if subjects else set()
        if subjects and not (others | set(subjects)) & (used.keys() | written):
            stacks = tr(" and ").join(subjects)
            foreign.append((name, tr("It is for {stack}, which this project's manifests don't name.", stack=stacks)))
    for name, description in dict(off).items():
        if stack := next((one for one in subject(name, description) if one in used), None):
            why = tr("It is for {stack}, which {file} shows that this project uses.", stack=stack, file=used[stack])
            suggested.append((name, why))
    return Profile([name for name in _stacks() if name in used], foreign, suggested)


def subject(name: str, description: str) -> list[str]:
    """The stacks that a skill is about: those in its name, else in its first sentence. Empty for a general skill."""
    title = re.sub(r"[-_]", " ", name.rpartition(":")[2])
    opening = re.split(r"(?<=[a-z)])\. |[。\n]", description.strip()[:300])[0]
    if named := dict.fromkeys(one for one, _ in _stacks_named_in(title, description)):
        return [one for one in named if not any(_stacks()[other].of == one for other in named)]
    found = dict.fromkeys(
        one for one, start in _stacks_named_in(opening, "") if not _ONLY_A_MEANS.search(opening[:start])
    )
    languages = {_stacks()[one].of or one for one in _mentions(name, description)} if found else set()
    return list(found) if len(languages) <= 2 else []


def _mentions(name: str, description: str) -> list[str]:
    """Every stack that a skill's name or description mentions at all."""
    title = re.sub(r"[-_]", " ", name.rpartition(":")[2])
    return [
        one
        for one, _ in (*_stacks_named_in(title, description), *_stacks_named_in(description[:2000], "", loosely=True))
    ]


def _stacks_named_in(text: str, description: str, *, loosely: bool = False) -> Iterator[tuple[str, int]]:
    """Yields each stack that `text` names, with its position.

    An everyday word such as "Go" counts only if its context shows that the language is meant. With a `description`,
    `text` is a skill's name, where letter case tells nothing, so the description has to confirm the word. With
    `loosely`, a capitalised word inside a sentence or a list is enough.
    """
    pattern, names = _names()
    for found in pattern.finditer(text):
        name = names[found[0].lower()]
        word = next((word for word in _stacks()[name].everyday if word.lower() == found[0].lower()), "")
        before, after = text[: found.start()], text[found.end() :]
        if word and description:
            sure = any(one == name for one, _ in _stacks_named_in(description[:2000], "", loosely=True))
        elif word:
            beside_code = re.match(rf" (?:{_WORDS_ABOUT_CODE})\b", after, re.I) or re.search("(?i)idiomatic $", before)
            # At the start of a sentence, "Go test it" has its capital anyway.
            inside = re.search(r"(?:\b[a-z]+ |[,/(] ?|[Ii]diomatic )$", before[-20:])
            verb = word in ("Go", "React", "Swift") and not inside and re.match(r" (?:test|code|style|\d+ )\b", after)
            chinese = re.search(r"[\u4e00-\u9fff、] ?$", before[-2:]) or re.match(r" ?[\u4e00-\u9fff、]", after)
            listed = loosely and (inside or after[:1] in "/,") and not re.match(r"-| (?:to|live)\b", after, re.I)
            sure = found[0] == word and bool((beside_code and not verb) or chinese or listed)
        if not word or sure:
            yield name, found.start()


def _project_stacks(project: str) -> tuple[dict[str, str], set[str]]:
    """Returns the stacks that manifests show, each with its file, and the languages of the project's source files."""
    by_file: dict[str, list[str]] = {}
    for name, stack in _stacks().items():
        for file in stack.files:
            by_file.setdefault(file, []).append(name)
    used: dict[str, str] = {}
    extensions = set()
    for path in _project_paths(project):
        file = re.sub(r"(?:^|.*/)requirements[^.]*\.(?:txt|in)$", "requirements.txt", path).rpartition("/")[2]
        extensions.add(extension := file.rpartition(".")[2])
        if shown := by_file.get(file) or by_file.get(f"*.{extension}"):
            needs = _dependencies(f"{project}/{path}") if Boundary(project).lets(f"{project}/{path}") else set()
            languages = {_stacks()[name].of or name for name in shown} | {"Kotlin"}
            needed = [
                name
                for name, stack in _stacks().items()
                if (stack.of or name) in languages and needs.intersection(stack.needs)
            ]
            for name in (*shown, *needed):
                used.setdefault(name, path)
                used.setdefault(_stacks()[name].of or name, path)
    return used, {name for name, stack in _stacks().items() if extensions.intersection(stack.sources)}


def _project_paths(project: str) -> Iterator[str]:
    """Yields the project's paths, the nearest first, and deep enough for `apps/web/package.json`.

    Hidden folders are skipped, because they hold the skills' own manifests.
    """
    folders = deque([""])
    for _ in range(_MOST_FOLDERS):
        if not folders:
            return
        folder = folders.popleft()
        with contextlib.suppress(OSError), os.scandir(f"{project}/{folder}") as entries:
            for entry in sorted(itertools.islice(entries, _MOST_ENTRIES), key=lambda entry: entry.name):
                if not entry.name.startswith(".") and entry.name not in _SKIPPED_FOLDERS:
                    yield folder + entry.name
                    if folder.count("/") < _DEPTH and entry.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}{entry.name}/")


def _dependencies(path: str) -> set[str]:
    """The dependencies that a manifest names.

    Manifests other than JSON have too many grammars to parse, so there we take every name that starts a line, a
    quotation or an element.
    """
    try:
        text = read_text(path) or ""
        if path.endswith(".json"):
            values = json_settings.load(text, path)
            return {name for key in _JSON_NEEDS if isinstance(values.get(key), dict) for name in values[key]}
    except Problem:
        return set()
    text = re.sub(r"(?m)(?:^|[ \t])(?:#|//).*|^description\b.*", "", text.lower().removeprefix("\ufeff"))
    return set(re.findall(r"(?m)(?:^[ \t-]*+|[\"'>])([a-z][\w.-]*+)", text))
