"""Rebuilds the line that each tool shows the model for a skill."""

from __future__ import annotations

from typing import Any, NamedTuple

from skills_manager.base.paths import real
from skills_manager.health.skill_info import SkillInfo
from skills_manager.health.tool_settings import CLAUDE, CODEX, Codex, mapping, positive
from skills_manager.settings.toolbox import Toolbox

CLAUDE_DESCRIPTION, CODEX_DESCRIPTION = 1536, 1024


class Line(NamedTuple):
    text: str = ""
    """Empty for a skill that only the user can call."""
    description: str = ""
    full_length: int = 0


class Listings:
    def __init__(self, toolbox: Toolbox, claude: dict[str, Any], codex: Codex) -> None:
        self._tools, self._codex = toolbox.tools, codex
        self._overrides = mapping(claude.get("skillOverrides"))
        self.claude_cap = int(positive(claude.get("skillListingMaxDescChars"))) or CLAUDE_DESCRIPTION

    def line(self, tool: str, name: str, path: str, info: SkillInfo, *, is_plugin: bool) -> Line | None:
        """The skill's line in this tool, or None if the tool's settings switch the skill off."""
        if tool == CLAUDE:
            return self._in_claude(name, info, "on" if is_plugin else self._overrides.get(name))
        if tool == CODEX:
            return self._in_codex(info.name or name, path, info)
        if info.manual and self._tools[tool].loading.manual == "flag":
            return Line()
        if self._tools[tool].loading.names_only:
            return Line(f"- {name}: (file: {path})\n")
        return Line(f"- {name}: {info.description}\n", info.description, len(info.description))

    def _in_claude(self, name: str, info: SkillInfo, override: object) -> Line | None:
        if override == "off":
            return None
        if override == "user-invocable-only" or info.manual:
            return Line()
        if override == "name-only":
            return Line(f"- {name}\n")
        whole = f"{info.description} {info.when_to_use}".strip()
        return Line(f"- {name}: {whole[: self.claude_cap]}\n", whole[: self.claude_cap], len(whole))

    def _in_codex(self, name: str, path: str, info: SkillInfo) -> Line | None:
        if self._codex.disabled and real(path.rpartition("/")[0]) in self._codex.disabled:
            return None
        if info.manual_in_codex:
            return Line()
        if not self._codex.descriptions:
            return Line(f"- {name}: (file: {path})\n")
        shown = info.description[:CODEX_DESCRIPTION]
        return Line(f"- {name}: {shown} (file: {path})\n", shown, len(info.description))
