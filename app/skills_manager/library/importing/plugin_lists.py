"""Reads which plugins a source lists: from its marketplace, or else from the manifest at its top."""

from __future__ import annotations

import posixpath
from typing import Any, NamedTuple

from msgspec import structs

from skills_manager.adapters.documents import json_settings
from skills_manager.adapters.plugin_files import MANIFESTS, MARKETPLACES
from skills_manager.base.language import tr
from skills_manager.base.paths import real, relative
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode_saved
from skills_manager.library.importing.source_tree import SourceTree
from skills_manager.library.network import git
from skills_manager.library.origin import Origin

MAX_PLUGINS = 2000


class Listed(NamedTuple):
    """One plugin, as its marketplace has it. With neither `elsewhere` nor `refusal` it lies at `root` of the source."""

    name: str
    entry: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    root: str = ""
    elsewhere: Origin | None = None
    """The repository that holds it, with its root as the path."""
    refusal: Problem | None = None

    @property
    def description(self) -> str:
        return str(self.entry.get("description") or "")


def json_in(tree: SourceTree, path: str) -> dict[str, Any]:
    """Empty if there is no such file."""
    return json_settings.load(decode_saved(tree.text(path), path), path)


def manifest_at(tree: SourceTree, root: str) -> dict[str, Any]:
    return next(filter(None, (json_in(tree, posixpath.join(root, name)) for name in MANIFESTS)), {})


def root_around(tree: SourceTree, skill_folder: str) -> str | None:
    """The root of the plugin in whose `skills` folder a skill lies, if there is one."""
    root, in_skills, _ = f"/{relative(real(skill_folder), tree.top)}".rpartition("/skills/")
    root = root.removeprefix("/")
    if not in_skills or posixpath.basename(root).startswith("."):  # `.claude/skills` is a project's own
        return None
    # In a marketplace, a plugin needs no manifest.
    marks = (*(posixpath.join(root, name) for name in MANIFESTS), *MARKETPLACES)
    return root if any(map(tree.names, marks)) else None


def inside(root: str, named: object) -> str | None:
    """The path in the source for one that starts at `root`. None if it is no path, or leads out of `root`."""
    path = posixpath.normpath(named.replace("\\", "/")) if isinstance(named, str) else ".."
    return root if path == "." else posixpath.join(root, path) if git.is_safe_path(path) else None


def listed_in(tree: SourceTree, here: Origin) -> list[Listed]:
    """`here` is where the tree came from."""
    own_name = str(manifest_at(tree, "").get("name") or "")
    for path in MARKETPLACES:
        market = json_in(tree, path)
        entries = [one for one in _items(market.get("plugins")) if isinstance(one, dict) and one.get("name")]
        if len(entries) > MAX_PLUGINS:
            raise Problem(tr("It lists more than {limit:,} plugins.", limit=MAX_PLUGINS), path=path)
        if entries:
            base = market["metadata"].get("pluginRoot") if isinstance(market.get("metadata"), dict) else ""
            return [_listed(entry, inside("", base or ".") or "", own_name, here, path) for entry in entries]
    return [Listed(own_name)] if own_name else []


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _listed(entry: dict[str, Any], base: str, own_name: str, here: Origin, path: str) -> Listed:
    name, source = str(entry["name"]), entry.get("source")
    how = source.get("source") if isinstance(source, dict) else "local"
    try:
        if how == "local":
            named = source.get("path") if isinstance(source, dict) else source
            root = inside("" if str(named).startswith(".") else base, named)
            if root is None:
                raise Problem(tr("Its folder is not inside the marketplace."))
            return Listed(name, entry, root)
        if how == "command":
            raise Problem(tr("Installing it would run a program, so it is refused."))
        if how not in ("github", "url", "git-subdir") or not isinstance(source, dict):
            raise Problem(tr("It comes as `{how}`, and only plugins in git repositories can be added.", how=how))
        # A plugin's own marketplace often names the address of the very repository that it is in.
        if name == own_name and not any(key in source for key in ("path", "ref", "sha")):
            return Listed(name, entry)
        return Listed(name, entry, elsewhere=_other_repository(source, here))
    except Problem as problem:
        message = tr("The plugin '{name}' can't be added. {why}", name=name, why=problem.message)
        return Listed(name, entry, refusal=Problem(message, path=path))


def _other_repository(source: dict[str, Any], here: Origin) -> Origin:
    address, root = str(source.get("repo") or source.get("url") or ""), inside("", source.get("path") or ".")
    is_short = source["source"] == "github" or (address.count("/") == 1 and ":" not in address)
    found = Origin(f"https://github.com/{address}" if is_short else address, str(source.get("ref") or ""))
    if root is None or (found.is_local and not here.is_local):  # a stranger's list must not point into this machine
        raise Problem(tr("Its folder is not inside the marketplace."))
    return structs.replace(found, ref=str(source.get("sha") or found.ref), path=root).checked()
