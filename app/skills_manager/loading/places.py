"""A tool's places, once its own settings have renamed its instruction file or added names to try."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from skills_manager.adapters.documents import opening
from skills_manager.adapters.documents.addresses import Key
from skills_manager.adapters.tools import Places
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.loading.files import Files
from skills_manager.settings.toolbox import Toolbox


def as_set_up(places: Places, toolbox: Toolbox, tool: str, files: Files, project: str, *, home: bool = True) -> Places:
    """`places` are the tool's usual ones in this project, or at user level if that is ''.

    Without `home`, only the project's own settings count: its committed files must be the same for everyone.
    """
    row = toolbox.tools[tool]

    def names(in_project: str, at_home: str) -> list[str]:
        """The project's setting outranks the user's."""
        found = _file_names(files, join(project, in_project)) if project and in_project else []
        return found or (_file_names(files, toolbox.expand(row, at_home)) if home and at_home else [])

    if project and (more := names(row.project.fallback_names_in, row.user.fallback_names_in)):
        places = replace(places, first_of=tuple(dict.fromkeys([*places.first_of, *more])))
    return _renamed(places, names(row.project.names_in, row.user.names_in))


def setting_at(setting: str) -> Key:
    """`setting` is a file, `#`, and a key with dots in it."""
    file, _, key = setting.rpartition("#")
    return Key(file, tuple(key.split(".")))


def _renamed(places: Places, names: Sequence[str]) -> Places:
    """The tool reads the files of these names in place of its usual one. The first becomes its own."""
    names = [name for name in names if re.fullmatch(r"\w[\w.-]*\.md", name)]
    if not (names and places.rules):
        return places
    folder, usual = posixpath.split(places.rules[0].path)
    names.sort(key=lambda name: name != usual)
    paths = [posixpath.join(folder, name) for name in names]
    own = replace(places.rules[0], path=paths[0])
    return replace(places, rules=(own,), reads=(*places.reads, *paths), nested=tuple(names) if places.nested else ())


def _file_names(files: Files, setting: str) -> list[str]:
    """The names that a setting gives. The tools take no path for a name."""
    address, value = setting_at(setting), None
    with contextlib.suppress(Problem):  # the tool can't read such a file either
        if (text := files.text(address.path)) and address.pointer[-1] in text:
            value = opening.settings_document(text, address.path).get(address)
    named = value if isinstance(value, list) else [value]
    return [name for name in named if isinstance(name, str) and re.fullmatch(r"[^/\\\0]+", name)]
