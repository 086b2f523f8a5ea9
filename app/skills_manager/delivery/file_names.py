"""A tool's places, where its settings rename its instruction file (Gemini CLI) or add names to try (Codex)."""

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
    if usual.fallback_names_in and not scope.is_user:
        names = _file_names(scope, usual.fallback_names_in)
        usual = replace(usual, first_of=tuple(dict.fromkeys([*usual.first_of, *names])))
    if not (usual.names_in and usual.rules):
        return usual
    names = [name for name in _file_names(scope, usual.names_in) if re.fullmatch(r"\w[\w.-]*\.md", name)]
    if not names:
        return usual
    own = usual.rules[0] if usual.rules[0].path in names else replace(usual.rules[0], path=names[0])
    nested = tuple(sorted(names, key=lambda name: name != own.path))
    return replace(usual, rules=(own,), reads=(*usual.reads, *names), nested=nested)


def fallbacks_at_home(scope: Scope, tool: str) -> list[str]:
    """The names that this person's own settings add to `first_of` in a project. Only personal files may use them."""
    row = scope.toolbox.tools[tool]
    if not (scope.user and row.user.fallback_names_in):
        return []
    file, _, key = row.user.fallback_names_in.partition("#")
    return _file_names(scope.user, f"{scope.toolbox.expand(row, file)}#{key}")


def setting_at(setting: str) -> Key:
    """`setting` is a file, `#`, and a key with dots in it."""
    file, _, key = setting.rpartition("#")
    return Key(file, tuple(key.split(".")))


def _file_names(scope: Scope, setting: str) -> list[str]:
    """The tools take no path for a name."""
    address, value = setting_at(setting), None
    path = join(scope.root, address.path)
    with contextlib.suppress(Problem):  # the tool can't read such a file either
        if (text := scope.boundary.read_text(path)) and address.pointer[-1] in text:
            value = opening.settings_document(text, path).get(address)
    named = value if isinstance(value, list) else [value]
    return [name for name in named if isinstance(name, str) and re.fullmatch(r"[^/\\\0]+", name)]
