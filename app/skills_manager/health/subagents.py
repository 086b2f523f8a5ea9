"""The subagents in a tool's folders, whoever put them there."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from skills_manager.adapters import frontmatter, headers
from skills_manager.adapters.documents import toml_settings
from skills_manager.adapters.tools import SUBAGENT_SUFFIXES, Places
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.health.installed import Installed


def files_in(installed: Installed, base: str, places: Places) -> Iterator[str]:
    if places.subagent_format:
        ending = "." + SUBAGENT_SUFFIXES[places.subagent_format].rpartition(".")[2]
        for folder in places.subagents:
            yield from installed.matching(f"{join(base, folder)}/{{id}}{ending}")


def listing(installed: Installed, tool: str) -> list[str]:
    """The line that the model gets for each, in every conversation. Of two with one name, the nearer counts."""
    lines: dict[str, str] = {}
    for _, base, places in installed.levels(tool):
        for path in files_in(installed, base, places):
            name, description = _name_and_description(clean(installed.text(path)), path)
            if description:
                lines.setdefault(name, f"- {name}: {description}\n")
    return list(lines.values())


def _name_and_description(text: str, path: str) -> tuple[str, str]:
    text, values = stamp.content if (stamp := headers.find(text)) else text, {}
    with contextlib.suppress(Problem):  # the tool can't list it either
        is_toml = path.endswith(".toml")
        values = toml_settings.load(text, path) if is_toml else frontmatter.split(text, path).fields(path).values
    name = values.get("name") or path.rpartition("/")[2].partition(".")[0]
    return str(name), "" if values.get("mode") == "primary" else str(values.get("description") or "").strip()
