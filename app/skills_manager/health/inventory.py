"""Collects everything that the tools load in one scope: our packs, other skills and plugins' skills."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct, field

from skills_manager.health import folders, plugins, tool_settings
from skills_manager.health.folders import Folder
from skills_manager.health.info_cache import InfoCache
from skills_manager.health.installed import Installed, LoadedAs
from skills_manager.health.listings import Listings
from skills_manager.health.skill_info import SkillInfo
from skills_manager.health.tool_settings import CLAUDE

Layer = Literal["user", "project", "plugin"]


class Copy(Struct, gc=False):
    """One of the folders in which a skill is installed."""

    file: str
    """The path of its `SKILL.md`."""
    folder: Folder
    info: SkillInfo


class ContextItem(Struct, gc=False):
    """What one tool reads for one skill at the start of every conversation: a line of its listing, or rule text."""

    tool: str
    skill: str
    """The key of its skill."""
    name: str
    layer: Layer
    form: LoadedAs
    tokens: int
    description: str = ""
    """As much of the description as the tool shows, before any budget for the whole list."""
    full_length: int = 0
    """The uncut length of the description, or 0 if the tool shows none."""
    text: str = ""
    """The line in the listing. It is '' for a rule, and for a skill that only the user can call."""
    file: str = ""


class Skill(Struct, gc=False):
    """One skill with all its copies. `pack` is our pack's id, or '' if the skill is not ours."""

    key: str
    name: str
    pack: str
    layer: Layer
    copies: dict[str, Copy] = field(default_factory=dict)
    entries: list[ContextItem] = field(default_factory=list)

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(sorted({entry.tool for entry in self.entries}))

    def tokens_by_tool(self) -> dict[str, int]:
        paid: dict[str, int] = {}
        for entry in self.entries:
            paid[entry.tool] = paid.get(entry.tool, 0) + entry.tokens
        return paid


class Inventory:
    """The skills of a scope.

    All copies of a pack count as one skill, and so do other skills that have the same name and layer.
    """

    def __init__(
        self, installed: Installed, tools: Iterable[str], packs: Mapping[str, Layer | None], cache: InfoCache
    ) -> None:
        """`packs` has every id in the library, with the layer at which the pack is on, or None if it is off."""
        self.installed, self.cache, self._packs = installed, cache, packs
        self.skills: dict[str, Skill] = {}
        self.entries: dict[str, list[ContextItem]] = {tool: [] for tool in tools}
        self.claude, self.codex = tool_settings.claude(installed), tool_settings.codex(installed)
        self.listings = Listings(installed.toolbox, self.claude, self.codex)
        self.plugins = plugins.enabled(installed, self.claude) if CLAUDE in installed.toolbox.tools else {}
        self._copies: dict[str, tuple[Skill, Copy]] = {}
        # A search for nested skills finds the top-level ones too. Doing those searches first lets the rest reuse them.
        for tool in sorted(self.entries, key=lambda tool: not installed.toolbox.tools[tool].loading.nested):
            self._add_tool(tool)
        for plugin, folder in self.plugins.items():
            for path in plugins.skill_files(installed, folder):
                self._add_plugin_skill(plugin.partition("@")[0], path)

    def of_pack(self, pack: str, layer: Layer = "user") -> Skill:
        """The skill for one of our packs. It is added to the inventory if no tool loads it."""
        return self._skill(pack, pack, self._packs.get(pack) or layer)

    def _skill(self, name: str, pack: str, layer: Layer) -> Skill:
        key = f"pack/{pack}" if pack else f"{layer}/{name}"
        if key not in self.skills:
            self.skills[key] = Skill(key, name, pack, layer)
        return self.skills[key]

    def _read_copy(self, path: str) -> Copy:
        folder = folders.listed(path.rpartition("/")[0])
        return Copy(path, folder, self.cache.info(folder))

    def _register_copy(self, name: str, path: str, layer: Layer) -> tuple[Skill, Copy]:
        if path not in self._copies:
            copy = self._read_copy(path)
            is_ours = copy.info.written_as == name and copy.info.pack in self._packs
            skill = self.of_pack(copy.info.pack, layer) if is_ours else self._skill(name, "", layer)
            skill.copies[copy.folder.path] = copy
            self._copies[path] = skill, copy
        return self._copies[path]

    def _add_tool(self, tool: str) -> None:
        for load in self.installed.skills(tool):
            self._add_listing_line(tool, *self._register_copy(load.name, load.path, load.level), load.level)
        if self.installed.toolbox.tools[tool].loading.same_name not in ("", "both"):
            # A skill that the tool skips for another of its name costs nothing, but loads as soon as the other goes.
            for load in self.installed.all_skills(tool):
                self._register_copy(load.name, load.path, load.level)
        for load in self.installed.rules(tool):
            pack = load.name if load.name in self._packs else ""
            skill = self.of_pack(pack, load.level) if pack else self._skill(load.name, "", load.level)
            self._add(
                skill, ContextItem(tool, skill.key, skill.name, load.level, load.form, self.cache.tokens(load.text))
            )

    def _add_plugin_skill(self, plugin: str, path: str) -> None:
        copy = self._read_copy(path)
        skill = self._skill(f"{plugin}:{copy.info.name or copy.folder.path.rpartition('/')[2]}", "", "plugin")
        skill.copies[copy.folder.path] = copy
        self._add_listing_line(CLAUDE, skill, copy, "plugin")

    def _add_listing_line(self, tool: str, skill: Skill, copy: Copy, layer: Layer) -> None:
        if line := self.listings.line(tool, skill.name, copy.file, copy.info, is_plugin=layer == "plugin"):
            text, description, full_length = line
            tokens = self.cache.tokens(text)
            self._add(
                skill,
                ContextItem(
                    tool, skill.key, skill.name, layer, "skill", tokens, description, full_length, text, copy.file
                ),
            )

    def _add(self, skill: Skill, entry: ContextItem) -> None:
        skill.entries.append(entry)
        self.entries.setdefault(entry.tool, []).append(entry)
