"""Other tools' rule and command files, read as packs."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from skills_manager.adapters import formats, frontmatter, headers, ids, pack_source, sections
from skills_manager.adapters.documents.marked_text import SharedFile
from skills_manager.adapters.fields import Fields, key_name
from skills_manager.adapters.formats.protocol import Format, Scoping
from skills_manager.adapters.pack import Pack
from skills_manager.base.language import tr
from skills_manager.base.paths import within
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, lines_of
from skills_manager.settings.toolbox import Toolbox

# The key that gives a dialect away, wherever the file lies.
_TELLS = {
    "trigger": "trigger",
    "inclusion": "inclusion",
    "applyto": "applyTo",
    "paths": "paths",
    "alwaysapply": "mdc",
    "globs": "mdc",
}
_BY_SUFFIX = {".mdc": "mdc", ".instructions.md": "applyTo"}
_SCOPING_KEYS = (*_TELLS, "filematchpattern", "type")
_SUFFIX = re.compile(r"(?:\.instructions)?\.(?:mdc?|txt)$", re.I)


class Kind(NamedTuple):
    """What a file is. A command has no dialect."""

    name: str
    dialect: Format | None
    shared: bool = False


class Recogniser:
    """Knows a rule or command file by its name and the folders that it lies in."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._shared = {"claude.local.md"}
        self._folders: dict[str, Format | None] = {}
        for name in toolbox.tools:
            for places in (toolbox.native_places(name, user=False), toolbox.native_places(name, user=True)):
                for path in (*places.reads, *places.may_read, *places.first_of, *(rule.path for rule in places.rules)):
                    if "{id}" in path:
                        self._folders.setdefault(os.path.dirname(path), formats.BUILT_IN["paths"])
                    elif not path.endswith("skills"):
                        self._shared.add(os.path.basename(path).lower())
                self._folders |= {
                    os.path.dirname(r.path): toolbox.formats[r.format] for r in places.rules if "{id}" in r.path
                }
                self._folders |= dict.fromkeys(places.commands)

    def kind(self, path: str, top: str) -> Kind | None:
        """`top` is what the user named. A file named outright is taken whatever it is called."""
        folder, _, file = path.rpartition("/")
        stem = _SUFFIX.sub("", file)
        # A file like `guidelines.md` is a tool's only in capitals, or in a tool's hidden folder.
        is_a_tools = file.startswith(".") or stem.isupper() or "/." in folder[-22:] or file == "copilot-instructions.md"
        if file.lower() in self._shared and (is_a_tools or path == top):
            owner = os.path.basename(folder).lstrip(".")
            label = stem.lstrip(".").lower()
            return Kind(owner if label in owner.lower() else f"{owner}-{label}", formats.BUILT_IN["plain"], shared=True)
        if stem == file:
            return None
        by_suffix = next((name for suffix, name in _BY_SUFFIX.items() if file.lower().endswith(suffix)), "")
        if not by_suffix and stem.upper() in ("README", "LICENSE", "CHANGELOG") and path != top:
            return None
        around = [place for place in self._folders if place and (f"/{place}/" in path or within(path, place))]
        if place := max(around, key=len, default=None):
            dialect, below = self._folders[place], path.rpartition(f"{place}/")[2]
        elif found := re.search(r".*/(rules|commands)/(.*\.md)$", path[len(os.path.dirname(top)) :], re.I):
            dialect, below = formats.BUILT_IN["paths"] if found[1].lower() == "rules" else None, found[2]
        elif by_suffix or path == top:
            dialect, below = formats.BUILT_IN["skill"], file
        else:
            return None
        dialect = formats.BUILT_IN[by_suffix] if by_suffix else dialect
        # `python/testing.md` needs its folder to say what it is. A command keeps the name that people type.
        return Kind(_SUFFIX.sub("", below).replace("/", "-") if dialect else stem, dialect)


def is_ours(text: str) -> bool:
    return bool(headers.find(clean(text))) and not SharedFile(text).blocks


def read(path: str, text: str, kind: Kind, *, split: bool) -> list[Pack]:
    """One pack, or with `split` one for each top section of a shared file. Our own blocks are left out."""
    if not kind.shared:
        return [_pack(path, clean(text), kind)]
    file = SharedFile(text)
    if file.damage:
        message = tr("In this file {cause}.", cause=file.damage[0].cause)
        raise Problem(message, path=path, line=file.damage[0].line, fix=tr("Mend that first."))
    text = clean(file.user_text)
    if not re.search(r"^\s*[^@\s]", text, re.M):  # nothing, or only Claude Code's `@file` imports
        return []
    parts = _top_sections(text) if split else [("", text)]
    return [_pack(path, part, kind._replace(name=title or kind.name), titled=bool(title)) for title, part in parts]


def _top_sections(text: str) -> list[tuple[str, str]]:
    """Under a single title, its sub-sections are the top ones. What comes before them is a part with no title."""
    root, lines = sections.parse(text), lines_of(text)
    tops = root.children[0].children if len(root.children) == 1 else root.children
    starts, position = [("", 0)], 0
    for section in root.walk():
        if any(section is top for top in tops):
            starts.append((section.title, position))
        position += section.heading_lines + len(section.lines)
    stops = [*(start for _, start in starts[1:]), len(lines)]
    parts = [(title, "".join(lines[start:stop])) for (title, start), stop in zip(starts, stops, strict=True)]
    if len(parts) > 1 and not re.search(r"^[^#\s]", parts[0][1], re.M):  # a bare title goes with the first section
        parts[:2] = [(parts[1][0], parts[0][1] + parts[1][1])]
    return parts


def _pack(path: str, text: str, kind: Kind, *, titled: bool = False) -> Pack:
    pack = pack_source.from_skill_md(kind.name, text, path)
    pack.id = ids.from_name(kind.name)
    if kind.dialect:
        fields = frontmatter.split(text, path).fields(path)
        always, pack.globs = _scoping(fields, kind.dialect)
        pack.load = "always" if always else ""
        pack.frontmatter = {key: value for key, value in pack.frontmatter.items() if key_name(key) not in _SCOPING_KEYS}
        if titled:
            pack.name = kind.name
    if not pack.instructions.strip():
        pack.instructions = pack.description + "\n"
        pack.words = len(pack.instructions.split())
    return pack


def _scoping(fields: Fields, dialect: Format) -> Scoping:
    """The folder's dialect, unless the keys are plainly another's."""
    told = next((formats.BUILT_IN[name] for key, name in _TELLS.items() if key in fields.keys), dialect)
    same_keys = told is formats.BUILT_IN["mdc"] and dialect is formats.BUILT_IN["continue"]
    return (dialect if same_keys else told).read(fields)
