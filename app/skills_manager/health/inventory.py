"""Groups what the tools load in one scope by skill: our packs, other skills and plugins' skills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from skills_manager.adapters.heading import Heading
from skills_manager.health import folders
from skills_manager.health.folders import Folder
from skills_manager.loading.loaded import Layer as Layer
from skills_manager.loading.loaded import Loaded
from skills_manager.loading.loads import Loader
from skills_manager.loading.tokens import tokens_of

Form = Literal["skill", "command", "text"]
"""How a tool gets a skill: as a folder, as a rule that points to a SKILL.md, or as a rule with the text."""


@dataclass
class Copy:
    """One of the folders in which a skill is installed."""

    file: str
    """The path of its `SKILL.md`."""
    heading: Heading

    @cached_property
    def folder(self) -> Folder:
        return folders.listed(self.file.rpartition("/")[0])


class ContextItem(Struct, gc=False):
    """What one tool reads for one skill at the start of every conversation: a line of its listing, or rule text."""

    tool: str
    skill: str
    """The key of its skill."""
    name: str
    layer: Layer
    form: Form
    tokens: int
    text: str
    """The line in the listing. It is '' for a rule, and for a skill that only the user can call."""
    file: str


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
        loader: Loader,
        tools: Iterable[str],
        packs: Mapping[str, Layer | None],
        pack_of: Callable[[str, Layer], str],
    ) -> None:
        """`packs` has every id in the library, with the layer at which the pack is on, or None if it is off.

        `pack_of` gives the pack of a skill folder that has no header of ours, or ''.
        """
        self._loader, self._packs, self._pack_of = loader, packs, pack_of
        self.skills: dict[str, Skill] = {}
        self.entries: dict[str, list[ContextItem]] = {tool: [] for tool in tools}
        for tool in self.entries:
            for loaded in loader.skills(tool):
                # One that is off or outranked costs nothing, but its folder is there, and may load tomorrow.
                skill = self._with_copy(loaded)
                if loaded.is_on:
                    self._add(skill, tool, loaded, "skill")
            for rule in loader.rules(tool):
                skill = self._skill(rule.name, rule.name if rule.name in packs else "", rule.layer)
                if rule.is_on:
                    self._add(skill, tool, rule, "command" if rule.is_pointer else "text")

    def of_pack(self, pack: str, layer: Layer = "user") -> Skill:
        """The skill for one of our packs. It is added to the inventory if no tool loads it."""
        return self._skill(pack, pack, layer)

    def _skill(self, name: str, pack: str, layer: Layer) -> Skill:
        key = f"pack/{pack}" if pack else f"{layer}/{name}"
        if key not in self.skills:
            self.skills[key] = Skill(key, pack or name, pack, self._packs.get(pack) or layer)
        return self.skills[key]

    def _with_copy(self, loaded: Loaded) -> Skill:
        heading, folder = self._loader.heading(loaded.path), loaded.path.rpartition("/")[0]
        if loaded.layer == "plugin":
            pack = ""
        elif heading.written_as == loaded.name and heading.pack in self._packs:
            pack = heading.pack
        else:
            pack = self._pack_of(folder, loaded.layer)
        skill = self._skill(loaded.name, pack, loaded.layer)
        skill.copies.setdefault(folder, Copy(loaded.path, heading))
        return skill

    def _add(self, skill: Skill, tool: str, loaded: Loaded, form: Form) -> None:
        tokens, line = tokens_of(self._loader, loaded), loaded.text if form == "skill" else ""
        entry = ContextItem(tool, skill.key, skill.name, loaded.layer, form, tokens, line, loaded.path)
        skill.entries.append(entry)
        self.entries[tool].append(entry)
