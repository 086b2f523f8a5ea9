"""Rebuilds the line that each tool shows the model for a skill."""

from __future__ import annotations

from typing import Any, NamedTuple

from skills_manager.base.paths import join
from skills_manager.health.installed import Installed
from skills_manager.health.skill_info import SkillInfo
from skills_manager.health.tool_settings import CLAUDE, CODEX, Codex, mapping, positive
from skills_manager.settings.switches import Effect, Subject, Switches

CLAUDE_DESCRIPTION, CODEX_DESCRIPTION = 1536, 1024


class Line(NamedTuple):
    text: str = ""
    """Empty for a skill that the model is not told of."""
    description: str = ""
    full_length: int = 0
    bare: str = ""
    """What is left of the line when the tool drops the description."""


def codex_line(name: str, path: str, description: str = "") -> Line:
    """`path` is from the skills folder, which Codex calls `r0`, `r1` and so on."""
    shown, bare = description[:CODEX_DESCRIPTION], f"- {name}: (file: r0/{path})\n"
    return Line(f"- {name}: {shown} (file: r0/{path})\n" if shown else bare, shown, len(description), bare)


class Listings:
    def __init__(self, installed: Installed, claude: dict[str, Any], codex: Codex) -> None:
        self._tools, self._codex = installed.toolbox.tools, codex
        levels = installed.levels(CODEX) if CODEX in self._tools else []
        self._codex_roots = [join(base, root) for _, base, places in levels for root in places.skills]
        self._switches = Switches(installed.toolbox, installed.project or "", installed.text)
        self._overrides = mapping(claude.get("skillOverrides"))
        self.claude_cap = int(positive(claude.get("skillListingMaxDescChars"))) or CLAUDE_DESCRIPTION

    def line(self, tool: str, name: str, path: str, info: SkillInfo, *, is_plugin: bool) -> Line | None:
        """The skill's line in this tool, or None if the tool's settings switch the skill off."""
        if tool == CLAUDE:
            return self.in_claude(name, info, is_plugin=is_plugin)
        reason = self._switches.verdict(tool, Subject("skills", info.name, name, path)).reason
        if reason and reason.effect is Effect.OFF:
            return None
        if tool == CODEX:
            return self._in_codex(info.name or name, path, info)
        if info.manual and self._tools[tool].loading.manual == "flag":
            return Line()
        if self._tools[tool].loading.names_only:
            return Line(f"- {name}: (file: {path})\n")
        return Line(f"- {name}: {info.description}\n", info.description, len(info.description))

    def in_claude(self, name: str, info: SkillInfo, *, is_plugin: bool) -> Line | None:
        """`name` comes from the folder or file. A different one in the frontmatter is shown beside it."""
        override = "on" if is_plugin else self._overrides.get(name)
        if override == "off":
            return None
        is_undescribed = is_plugin and not (info.described or info.when_to_use)
        if override == "user-invocable-only" or info.manual or info.has_paths or is_undescribed:
            return Line()
        prefix, colon, own = name.rpartition(":")
        label = f"- {name} ({prefix}{colon}{info.name})" if info.name not in ("", own, name) else f"- {name}"
        if override == "name-only":
            return Line(f"{label}\n", bare=f"{label}\n")
        parts = info.description if info.described else info.first_line, info.when_to_use
        whole = " ".join(" - ".join(filter(None, parts)).split())
        shown = whole if len(whole) <= self.claude_cap else whole[: self.claude_cap - 1] + "…"
        return Line(f"{label}: {shown}\n", shown, len(whole), f"{label}\n")

    def _in_codex(self, name: str, path: str, info: SkillInfo) -> Line:
        if info.manual_in_codex or not info.described:
            return Line()
        description = " ".join(info.description.split()) if self._codex.descriptions else ""
        return codex_line(name, path[len(self.codex_root(path)) + 1 :], description)

    def codex_root(self, path: str) -> str:
        """The skills folder in which Codex found this SKILL.md."""
        return next((root for root in self._codex_roots if path.startswith(f"{root}/")), path.rsplit("/", 2)[0])
