"""Reads `ruler.toml` and `rulesync.jsonc`: which tools a project generates for, and what each of them gets."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from skills_manager.adapters import tools
from skills_manager.adapters.documents.opening import load_settings
from skills_manager.adapters.loose_values import mapping
from skills_manager.base.boundary import Boundary
from skills_manager.base.text import clean
from skills_manager.library.other_managers.peer_sources import RULER, Sort

EVERY = "*"


class Settings(NamedTuple):
    path: str
    targets: dict[str, set[Sort]]
    """What each tool gets, by our id if it has one. `EVERY` stands for the tools that are not named."""
    values: dict[str, Any]

    def gives(self, tool: str, sort: Sort) -> bool:
        return sort in self.targets.get(tool, self.targets.get(EVERY, ()))

    @property
    def output_paths(self) -> list[str]:
        """Where ruler was told to write, in place of a tool's usual file."""
        rows = map(mapping, mapping(self.values.get("agents")).values())
        paths = (row.get(key) for row in rows for key in ("output_path", "output_path_instructions"))
        return [path.removeprefix("./") for path in paths if isinstance(path, str)]


def our_id(name: str) -> str:
    name = name.lower()
    return next((key for key, tool in tools.built_in().items() if name in tool.peer_names), name)


def read(boundary: Boundary, program: str) -> Settings:
    """Raises a Problem for a file that can't be read, since a guess could give a rule to the wrong tools."""
    path = f"{boundary.project}/{'.ruler/ruler.toml' if program == RULER else 'rulesync.jsonc'}"
    values = load_settings(clean(boundary.read_text(path) or ""), path)
    return Settings(path, _ruler_targets(values) if program == RULER else _rulesync_targets(values), values)


def _ruler_targets(values: dict[str, Any]) -> dict[str, set[Sort]]:
    sorts = {Sort.RULE} if mapping(values.get("skills")).get("enabled") is False else {Sort.RULE, Sort.SKILL}
    targets = {our_id(name): sorts for name in _names(values.get("default_agents")) or [EVERY]}
    for name, row in mapping(values.get("agents")).items():
        if isinstance(is_enabled := mapping(row).get("enabled"), bool):
            targets[our_id(name)] = sorts if is_enabled else set()
    return targets


def _rulesync_targets(values: dict[str, Any]) -> dict[str, set[Sort]]:
    """`targets` and `features` are each a list, or an object with an entry for each tool."""
    named, features = values.get("targets", [EVERY]), values.get("features", [EVERY])
    targets: dict[str, set[Sort]] = {}
    for name in _names(named):
        its_own = mapping(named).get(name, mapping(features).get(name, features))
        targets.setdefault(our_id(name), set()).update(_sorts(_names(its_own)))
    return targets


def _sorts(features: Collection[str]) -> set[Sort]:
    return {sort for sort in Sort if EVERY in features or f"{sort.name.lower()}s" in features}


def _names(value: Any) -> list[str]:
    """The items of a list, or the keys of an object that are not set to false."""
    if isinstance(value, dict):
        return [name for name, setting in value.items() if setting is not False]
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []
