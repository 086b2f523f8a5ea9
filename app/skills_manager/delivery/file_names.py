"""A tool's places, where a setting such as Gemini CLI's `context.fileName` renames its instruction file."""

from __future__ import annotations

import contextlib
import re

from msgspec.structs import replace

from skills_manager.adapters.documents import opening
from skills_manager.adapters.documents.addresses import Key
from skills_manager.adapters.tools import Places
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.selection.scope import Scope


def places(scope: Scope, tool: str) -> Places:
    """Only a project's own settings count, since its committed files must be the same for everyone."""
    usual = scope.toolbox.places(tool, user=scope.is_user)
    if not (usual.names_in and usual.rules) or not (names := _names(scope, usual.names_in)):
        return usual
    own = usual.rules[0] if usual.rules[0].path in names else replace(usual.rules[0], path=names[0])
    nested = tuple(sorted(names, key=lambda name: name != own.path))
    return replace(usual, rules=(own,), reads=(*usual.reads, *names), nested=nested)


def _names(scope: Scope, setting: str) -> list[str]:
    """`setting` is a file, `#`, and a key with dots in it."""
    file, _, key = setting.partition("#")
    path, value = join(scope.root, file), None
    with contextlib.suppress(Problem):  # the tool can't read such a file either
        if (text := scope.boundary.read_text(path)) and key.rpartition(".")[2] in text:
            value = opening.settings_document(text, path).get(Key("", tuple(key.split("."))))
    named = value if isinstance(value, list) else [value]
    return [name for name in named if isinstance(name, str) and re.fullmatch(r"\w[\w.-]*\.md", name)]
