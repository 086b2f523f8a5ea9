"""Setup's counts and lists as text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from skills_manager.gui.labels import SORTS, scope_name
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.setup.preview import ScopePreview, Variant
from skills_manager.hub.types import Problem, in_app, shown

_THINGS = {
    "instruction_files": (later("{n} instruction file"), later("{n} instruction files")),
    "rules": (later("{n} rule"), later("{n} rules")),
} | {sort.key: sort.counted for sort in SORTS}


def listed(parts: Iterable[str]) -> str:
    return tr(", ").join(parts)


def counted(things: Mapping[str, int]) -> str:
    """Such as `3 skills, 1 command`, or '' for nothing."""
    parts = (tr_count(things[thing], *words) for thing, words in _THINGS.items() if things.get(thing))
    return listed(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)


def with_place(problem: Problem) -> str:
    """The problem after its file's short path, without its fix."""
    place = shown(problem.path) + (f":{problem.line}" if problem.line else "") if problem.path else problem.pack
    message = problem.message
    return f"{place}: {message}" if place else message


def holder(variant: Variant) -> str:
    """The tools that load it, or else its place."""
    return " / ".join(variant.tools) or shown(variant.path)


def in_full(problems: Iterable[Problem]) -> str:
    return "\n\n".join(f"{with_place(problem)}\n{in_app(problem.fix)}" for problem in problems)


def every_file(scopes: Iterable[ScopePreview]) -> str:
    parts = [
        [scope_name(scope.scope), *(f"  {'+' if one.action == 'create' else '*'} {shown(one.path)}" for one in files)]
        for scope in scopes
        if (files := sorted(scope.files, key=lambda one: one.path))
    ]
    return "\n\n".join("\n".join(dict.fromkeys(lines)) for lines in parts)
