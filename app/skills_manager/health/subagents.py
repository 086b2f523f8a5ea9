"""The subagents in a tool's folders, whoever put them there."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping

from skills_manager.adapters import frontmatter, headers
from skills_manager.adapters.documents import toml_settings
from skills_manager.adapters.tools import SUBAGENT_SUFFIXES, Places
from skills_manager.base.paths import join
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.health import plugins
from skills_manager.health.installed import Installed
from skills_manager.health.tool_settings import CLAUDE, CODEX, sequence


def files_in(installed: Installed, base: str, places: Places) -> Iterator[str]:
    if places.subagent_format:
        ending = "." + SUBAGENT_SUFFIXES[places.subagent_format].rpartition(".")[2]
        for folder in places.subagents:
            yield from installed.matching(f"{join(base, folder)}/{{id}}{ending}")


def listing(installed: Installed, tool: str, claudes_plugins: Mapping[str, plugins.Plugin]) -> list[str]:
    """The line that the model gets for each, in every conversation. Of two with one name, the nearer counts."""
    files = [("", path) for _, base, places in installed.levels(tool) for path in files_in(installed, base, places)]
    for key, plugin in claudes_plugins.items() if tool == CLAUDE else ():
        for name, path in plugins.named_files(installed, plugin, "agents"):
            files.append((f"{key.partition('@')[0]}:{name}".rpartition(":")[0] + ":", path))
    lines: dict[str, str] = {}
    for prefix, path in files:
        name, description, tools = _read(clean(installed.text(path)), path)
        if description:
            lines.setdefault(prefix + name, _line(tool, prefix + name, description, tools))
    return list(lines.values())


def _line(tool: str, name: str, description: str, tools: str) -> str:
    if tool == CLAUDE:
        return f"- {name}: {description} (Tools: {tools or 'All tools'})\n"
    return f"{name}: {{\n{description}\n}}\n" if tool == CODEX else f"- {name}: {description}\n"


def _read(text: str, path: str) -> tuple[str, str, str]:
    """A subagent's name, its description, and the tools that it is limited to."""
    text, values = stamp.content if (stamp := headers.find(text)) else text, {}
    with contextlib.suppress(Problem):  # the tool can't list it either
        is_toml = path.endswith(".toml")
        values = toml_settings.load(text, path) if is_toml else frontmatter.split(text, path).fields(path).values
    name = values.get("name") or path.rpartition("/")[2].partition(".")[0]
    description = "" if values.get("mode") == "primary" else str(values.get("description") or "").strip()
    return str(name), description, ", ".join(map(str, sequence(values.get("tools"))))
