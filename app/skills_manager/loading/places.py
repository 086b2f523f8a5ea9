"""A tool's places, with the instruction files that its own settings add."""

from __future__ import annotations

import contextlib
import posixpath
import re

from msgspec.structs import replace

from skills_manager.adapters.documents import opening
from skills_manager.adapters.documents.addresses import Key
from skills_manager.adapters.tools import Places, Tool
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.loading.view import View

_MARKDOWN = re.compile(r"\w[\w.-]*\.md")


def as_set_up(places: Places, row: Tool, view: View, *, with_home: bool = True) -> Places:
    """`places` are the tool's usual ones, in the project or at home.

    `with_home` is False for what a project commits, which must be the same for everyone.
    """

    def named_by(setting: str) -> list[str]:
        if setting.startswith("~"):
            return _file_names(view, view.expand(row, setting)) if with_home else []
        return _file_names(view, join(view.project, setting)) if setting and view.project else []

    fallbacks = named_by(row.project.fallback_names_in) + named_by(row.user.fallback_names_in)
    if fallbacks and places.nested:
        places = replace(places, first_of=tuple(dict.fromkeys([*places.first_of, *fallbacks])))
    in_project = named_by(row.project.names_in)
    names = [name for name in in_project or named_by(row.user.names_in) if _MARKDOWN.fullmatch(name)]
    if not (names and places.rules):
        return places
    folder, usual = posixpath.split(places.rules[0].path)
    # Older versions read only the named files, so we write to one of those.
    own = names[0] if in_project and usual not in names else usual
    paths = {name: posixpath.join(folder, name) for name in (own, *names, usual)}
    rules = (replace(places.rules[0], path=paths[own]),)
    return replace(places, rules=rules, reads=(*places.reads, *paths.values()), nested=places.nested and tuple(paths))


def setting_at(setting: str) -> Key:
    """`setting` is a file, `#`, and a key with dots in it."""
    file, _, key = setting.rpartition("#")
    return Key(file, tuple(key.split(".")))


def _file_names(view: View, setting: str) -> list[str]:
    """The names that a setting gives. The tools take no path for a name."""
    address, value = setting_at(setting), None
    with contextlib.suppress(Problem):  # the tool can't read such a file either
        if (text := view.text(address.path)) and address.pointer[-1] in text:
            value = opening.settings_document(text, address.path).get(address)
    named = value if isinstance(value, list) else [value]
    return [name for name in named if isinstance(name, str) and re.fullmatch(r"[^/\\\0]+", name)]
