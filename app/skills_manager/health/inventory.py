"""Collects everything that the tools load in one scope: our packs, other skills and plugins' skills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from skills_manager.health import commands, folders, instructions, plugins, skill_info, tool_settings
from skills_manager.health.folders import Folder
from skills_manager.health.info_cache import InfoCache
from skills_manager.health.installed import Installed, Load, LoadedAs
from skills_manager.health.listings import Line, Listings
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
    bare: str = ""
    """The line without its description."""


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

    All copies and originals of a pack count as one skill, and so do other skills that have the same name and layer.
    """

    def __init__(
        self,
        installed: Installed,
        tools: Iterable[str],
        packs: Mapping[str, Layer | None],
        pack_of: Callable[[str, Layer], str],
        cache: InfoCache,
    ) -> None:
        """`packs` has every id in the library, with the layer at which the pack is on, or None if it is off.

        `pack_of` gives the pack of a skill folder that has no header of ours, or ''.
        """
        self.installed, self.cache, self._packs, self._pack_of = installed, cache, packs, pack_of
        self.skills: dict[str, Skill] = {}
        self.entries: dict[str, list[ContextItem]] = {tool: [] for tool in tools}
        self.claude, self.codex = tool_settings.claude(installed), tool_settings.codex(installed)
        self.listings = Listings(installed, self.claude, self.codex)
        self.plugins = plugins.enabled(installed, self.claude) if CLAUDE in installed.toolbox.tools else {}
        self.rules: dict[str, list[Load]] = {}
        """The rules of ours that each tool loads."""
        self._copies: dict[str, tuple[Skill, Copy]] = {}
        # A search for nested skills finds the top-level ones too. Doing those searches first lets the rest reuse them.
        for tool in sorted(self.entries, key=lambda tool: not installed.toolbox.tools[tool].loading.nested):
            self._add_tool(tool)
        for key, plugin in self.plugins.items():
            for path in plugins.skill_files(installed, plugin):
                self._add_plugin_skill(key.partition("@")[0], path, is_at_top=path == f"{plugin.folder}/SKILL.md")

    @cached_property
    def commands(self) -> list[ContextItem]:
        """The lines that Claude Code lists for commands. A skill hides a command of its name."""
        files: list[tuple[str, str, Layer]] = [*commands.own(self.installed)]
        for key, plugin in self.plugins.items():
            named = plugins.named_files(self.installed, plugin, "commands")
            files += [(f"{key.partition('@')[0]}:{name}", path, "plugin") for name, path in named]
        taken, found = {entry.name for entry in self.entries[CLAUDE] if entry.form == "skill"}, []
        for name, path, layer in files:
            if name in taken:
                continue
            taken.add(name)
            info = skill_info.of_command(self.installed.text(path))
            if layer != "plugin":
                info.name = ""  # only a plugin's command shows the name in its frontmatter
            if line := self.listings.in_claude(name, info, is_plugin=layer == "plugin"):
                found.append(self._item(CLAUDE, "", name, layer, "command", line, path))
        return found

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
            pack = copy.info.pack if is_ours else self._pack_of(copy.folder.path, layer)
            skill = self.of_pack(pack, layer) if pack else self._skill(name, "", layer)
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
        self.rules[tool] = self.installed.rules(tool)
        for load in self.rules[tool]:
            pack = load.name if load.name in self._packs else ""
            skill = self.of_pack(pack, load.level) if pack else self._skill(load.name, "", load.level)
            tokens = self.cache.tokens(instructions.as_sent(tool, load.text))
            self._add(skill, ContextItem(tool, skill.key, skill.name, load.level, load.form, tokens))

    def _add_plugin_skill(self, plugin: str, path: str, *, is_at_top: bool) -> None:
        """It is named by its folder, unless that is the plugin's own."""
        copy = self._read_copy(path)
        name = copy.info.name if is_at_top and copy.info.name else copy.folder.path.rpartition("/")[2]
        skill = self._skill(f"{plugin}:{name}", "", "plugin")
        skill.copies[copy.folder.path] = copy
        self._add_listing_line(CLAUDE, skill, copy, "plugin")

    def _add_listing_line(self, tool: str, skill: Skill, copy: Copy, layer: Layer) -> None:
        name = skill.name if layer == "plugin" or tool != CLAUDE else copy.folder.path.rpartition("/")[2]
        if line := self.listings.line(tool, name, copy.file, copy.info, is_plugin=layer == "plugin"):
            self._add(skill, self._item(tool, skill.key, name, layer, "skill", line, copy.file))

    def _item(self, tool: str, key: str, name: str, layer: Layer, form: LoadedAs, line: Line, file: str) -> ContextItem:
        text, description, full_length, bare = line
        return ContextItem(
            tool, key, name, layer, form, self.cache.tokens(text), description, full_length, text, file, bare
        )

    def _add(self, skill: Skill, entry: ContextItem) -> None:
        skill.entries.append(entry)
        self.entries.setdefault(entry.tool, []).append(entry)
