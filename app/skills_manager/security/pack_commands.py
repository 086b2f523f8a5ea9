"""Finds what the `skill.yaml` of a hook, server or subagent runs, so that it can be judged as a script."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from skills_manager.adapters import pack_source, yaml_read
from skills_manager.adapters.fields import key_name
from skills_manager.adapters.pack import SKILL
from skills_manager.adapters.yaml_read import Mapping
from skills_manager.base.problem import Problem
from skills_manager.security.source import Source

_COMMAND_KEYS = ("command", key_name("commandWindows"))
_CODE_OPTION = re.compile(r"-[a-z]*[ce]|--eval|-command|/c", re.I)


class PackCommand(NamedTuple):
    lines: range
    """Where it stands in `skill.yaml`, counted from 1."""
    scripts: list[Source]
    """The command line, and any code that it hands to an interpreter."""


def in_settings(text: str) -> list[PackCommand]:
    try:
        values = yaml_read.load(text, "")
    except Problem:  # such a pack reaches no tool
        return []
    kinds = (str(value) for key, value in values.items() if key_name(key) == "kind")
    return [] if pack_source.kind_named(next(kinds, "")) == SKILL else list(_anywhere_in(values))


def _anywhere_in(value: Any) -> Iterator[PackCommand]:
    if isinstance(value, Mapping):
        arguments = [key for key in value if key_name(key) == "args"]
        for command in (key for key in value if key_name(key) in _COMMAND_KEYS):
            spans = [value.spans[key] for key in (command, *arguments)]
            words = [one for key in (command, *arguments) for one in _words(value[key])]
            lines = range(min(span.first for span in spans) + 1, max(span.last for span in spans) + 2)
            yield PackCommand(lines, _scripts(words))
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _anywhere_in(inner)


def _words(value: Any) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


def _scripts(words: list[str]) -> list[Source]:
    is_javascript = words and re.search(r"\b(?:node|bun|deno)(?:\.exe)?$", words[0])
    code = [one for option, one in pairwise(words) if _CODE_OPTION.fullmatch(option)]
    name = "command.js" if is_javascript else "command.sh"
    return [Source("command.sh", " ".join(words)), *(Source(name, one) for one in code)]
