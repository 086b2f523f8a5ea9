"""The files of a plugin's root that its hooks and servers need. In their pack, each keeps its path from that root."""

from __future__ import annotations

import posixpath
import re

from skills_manager.adapters.pack_source import ROLES
from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.library.files.pack_files import SMALL, Files, PackFile
from skills_manager.library.files.scan import MAX_FILES
from skills_manager.library.importing.source_tree import SourceTree

# A path after a variable, `../` or a quote; or a Python module.
_MENTION = re.compile(r"""(?:[/"'])(?P<path>[\w.@-]+(?:/[\w.@-]+)*)|\b(?:import|from) +(?P<module>[\w.]+)""")
_OTHER_PARTS = re.compile(r"(?:skills|commands|agents|hooks|docs|tests)/|[^/]*\.md$")
_NOT_NEEDED = re.compile(r"\.(?:github|git\w+|\w+-plugin)(?:/|$)|(?:\.?mcp|plugin)\.json$")


def of_a_server(tree: SourceTree, root: str, entry: str) -> tuple[Files, list[Problem]]:
    """A program may load anything, so it gets all but the documents and other parts, and those too if it names them.

    Also returns why each other file was left out.
    """
    known = _below(tree, root)
    files, notes = _read(tree, root, [name for name in known if not _OTHER_PARTS.match(name)])
    scripts = [_text(file) for name, file in files.items() if name != "package.json"]
    named = _at_or_below(_mentioned(" ".join([entry, *scripts]), _with_folders(known)), known)
    more, left_out = _read(tree, root, list(filter(_OTHER_PARTS.match, named)))
    return files | more, notes + left_out


def all_in(tree: SourceTree, folder: str) -> tuple[Files, list[Problem]]:
    """For a folder that is one pack's alone."""
    names = (path[len(folder) :].lstrip("/") for path in tree.names(folder))
    return _read(tree, folder, [name for name in names if name.lower() not in ROLES])


def named_by(tree: SourceTree, root: str, commands: list[str]) -> tuple[Files, list[Problem]]:
    """What the commands name, with the folders of those scripts, and all that those name in turn."""
    known, files, notes = _below(tree, root), Files(), list[Problem]()
    paths = _with_folders(known)
    scripts = {path for command in commands for path in _mentioned(command, paths)}
    waiting = {posixpath.dirname(path) or path if path in known else path for path in scripts}
    tried = set[str]()
    while new := [name for name in _at_or_below(waiting, known) if name not in tried]:
        tried.update(new)
        found, left_out = _read(tree, root, new)
        files, notes = files | found, notes + left_out
        # A document's paths are examples, and would draw in the whole repository.
        texts = (_text(file) for name, file in found.items() if not name.endswith((".md", ".json")))
        waiting = {path for text in texts for path in _mentioned(text, paths)}
    return files, notes


def _text(file: PackFile) -> str:
    """A large file is no script, and counts as empty."""
    return atomic.as_bytes(file.content).decode(errors="replace") if file.size <= SMALL else ""


def _with_folders(names: list[str]) -> set[str]:
    return {path for name in names for path in (name, *_folders_above(name))}


def _at_or_below(paths: set[str], names: list[str]) -> list[str]:
    return [name for name in names if not paths.isdisjoint((name, *_folders_above(name)))]


def _mentioned(text: str, known: set[str]) -> set[str]:
    """For each path in a text: as much of it as the plugin has."""
    found = set()
    for mention in _MENTION.finditer(text):
        path = mention["path"] or mention["module"].replace(".", "/")
        path = re.sub(r"^(?:\.\.?/)+", "", path)
        starts = [f"{path}.py"] * bool(mention["module"]) + [path, *_folders_above(path)]
        found |= set([start for start in starts if start in known][:1])
    return found


def _folders_above(path: str) -> list[str]:
    """The nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)]


def _below(tree: SourceTree, root: str) -> list[str]:
    names = (path[len(root) :].lstrip("/") for path in tree.names(root))
    return [name for name in names if name.lower() not in ROLES and not _NOT_NEEDED.match(name)]


def _read(tree: SourceTree, root: str, names: list[str]) -> tuple[Files, list[Problem]]:
    if len(names) > MAX_FILES:
        raise Problem(tr("The pack is over the limit of {limit:,} files or 250 MiB.", limit=MAX_FILES), path=root)
    files, notes = Files(), []
    tree.prepare([posixpath.join(root, name) for name in names])
    for name in names:
        try:
            files[name] = tree.file(posixpath.join(root, name))
        except Problem as problem:
            notes.append(problem)
    return files, notes
