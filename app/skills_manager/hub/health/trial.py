"""Measures a scope as it would be after a change and a sync, with health's own code. Nothing is written."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, cached_property, partial
from typing import NamedTuple

from msgspec import structs

from skills_manager import resources
from skills_manager.adapters import headers
from skills_manager.adapters.documents import addresses
from skills_manager.base.paths import Paths, join, posix
from skills_manager.base.text import clean, digest
from skills_manager.delivery.kind import Outputs
from skills_manager.delivery.outputs import outputs_of
from skills_manager.delivery.rule_text import Renderer
from skills_manager.delivery.skill_outputs import FINDER
from skills_manager.health import folders, instructions
from skills_manager.health.folders import Folder
from skills_manager.health.info_cache import InfoCache
from skills_manager.health.installed import Installed, Load
from skills_manager.health.inventory import Skill
from skills_manager.health.skill_info import SkillInfo
from skills_manager.hub.health import starting_cost
from skills_manager.hub.health.survey import Survey
from skills_manager.selection.pack_state import PackState
from skills_manager.selection.scope import Scope
from skills_manager.selection.scope_settings import WhatIf
from skills_manager.sync.owners import PackOwner


class Change(NamedTuple):
    """What would be different."""

    packs: Mapping[str, PackState | None]
    """Each pack that changes, as it would be. None for one that would be off."""
    gone: list[Skill]
    """What would leave the tools' places."""
    descriptions: Mapping[str, str] = {}
    """The new description in each skill folder that would get one."""


def tokens_by_tool(survey: Survey) -> dict[str, int]:
    """What a conversation starts with in each tool, as the overview has it."""
    return {one.tool: one.tokens for one in starting_cost.of_survey(survey)}


class Trials:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._renderer = cache(partial(_renderer, survey.paths))

    @cached_property
    def before(self) -> dict[str, int]:
        return tokens_by_tool(self._survey)

    def after(self, change: Change) -> dict[str, int]:
        changed = {key: (state.stored, state.load) if state else None for key, state in change.packs.items()}
        survey, scope = self._survey, self._survey.scope.what_if(WhatIf(changed=changed))
        finders, more_rules = self._delivered_anew(scope, change)
        infos = {
            path: structs.replace(one.info, description=change.descriptions[path])
            for skill in survey.inventory.skills.values()
            for path, one in skill.copies.items()
            if path in change.descriptions
        }
        if finders:
            finder = folders.listed(f"{posix(resources.BUILT_IN)}/{FINDER}")
            infos |= dict.fromkeys(finders, survey.cache.info(finder))
        trial = Survey.__new__(Survey)
        # Whatever the survey has worked out is worked out again, except the use, which no change affects.
        kept = {name: value for name, value in vars(survey).items() if not hasattr(Survey, name) or name == "usage"}
        vars(trial).update(kept, scope=scope, cache=_ChangedCache(survey.cache, infos))
        vars(trial).update(installed=_ChangedPlaces(survey.installed, change.gone, finders))
        return {tool: tokens + more_rules[tool] for tool, tokens in tokens_by_tool(trial).items()}

    def _delivered_anew(self, scope: Scope, change: Change) -> tuple[list[str], Counter[str]]:
        """The folders that `find-more-skills` would have, and how much each tool's other rules would grow.

        Rules grow where they had been stepped down to meet the budget, and now have room.
        """
        finders, growth = list[str](), Counter[str]()
        routes = any(chosen and chosen.load == "routed" for chosen in change.packs.values())
        entries = (entry for skill in self._survey.inventory.skills.values() for entry in skill.entries)
        if not change.packs or not (routes or any(entry.form in ("command", "text") for entry in entries)):
            return finders, growth
        gone = {skill.pack or skill.name for skill in change.gone}
        for level, now in zip(_levels(scope), self._outputs_now, strict=True):
            then = self._outputs(level)
            growth.update(self._rule_tokens(then, gone))
            growth.subtract(self._rule_tokens(now, gone))
            places = (one.address for one in then.wanted if one.owner == PackOwner(FINDER))
            finders += [join(level.root, one.path) for one in places if isinstance(one, addresses.Folder)]
        return finders, growth

    @cached_property
    def _outputs_now(self) -> list[Outputs]:
        return [self._outputs(level) for level in _levels(self._survey.scope)]

    def _outputs(self, scope: Scope) -> Outputs:
        return outputs_of(scope, self._renderer(scope.id))

    def _rule_tokens(self, outputs: Outputs, without: set[str]) -> Counter[str]:
        tokens = Counter[str]()
        for piece in (piece for key, one in outputs.fitted.items() if key not in without for piece in one.pieces):
            text = "".join(file.draft.widest() for file in piece.files)
            for tool in piece.place.payers:
                tokens[tool] += self._survey.cache.tokens(instructions.as_sent(tool, text))
        return tokens


def _renderer(paths: Paths, scope_id: str) -> Renderer:
    """It reads the rules that sync has cached, and is never saved."""
    return Renderer(f"{paths.cache}/rules-{digest(os.fsencode(paths.root + scope_id))[:16]}")


def _levels(scope: Scope) -> list[Scope]:
    return [scope.user, scope] if scope.user else [scope]


class _ChangedPlaces(Installed):
    """The tools' places without some skills, and with some new folders."""

    def __init__(self, now: Installed, gone: list[Skill], new_folders: list[str]) -> None:
        vars(self).update(vars(now))
        self._now, self._new_folders = now, new_folders
        self._gone_folders = {path for skill in gone for path in skill.copies}
        self._gone_names = {skill.pack or skill.name for skill in gone}
        self._gone_rules = defaultdict[str, set[Load]](set)
        for tool in {entry.tool for skill in gone for entry in skill.entries if entry.form != "skill"}:
            for load in now.rules(tool):
                if load.name in self._gone_names:
                    self._gone_rules[load.path].add(load)

    def skill_files(self, root: str, nested: bool) -> list[str]:
        left = [path for path in self._now.skill_files(root, nested) if os.path.dirname(path) not in self._gone_folders]
        return sorted({*left, *(f"{path}/SKILL.md" for path in self._new_folders if os.path.dirname(path) == root)})

    def matching(self, pattern: str) -> list[str]:
        """Without the rule and command files that we wrote for what is gone."""
        found = self._now.matching(pattern)
        return [path for path in found if "{id}" not in pattern or self._pack_of(path) not in self._gone_names]

    def _pack_of(self, path: str) -> str:
        stamp = headers.find(clean(self._now.text(path)))
        return stamp.pack if stamp else ""

    def text(self, path: str) -> str:
        """Without the blocks of what is gone."""
        text = self._now.text(path)
        for load in self._gone_rules.get(path, ()):
            text = clean(text).replace(clean(load.text), "", 1)
        return text

    def rules(self, tool: str) -> list[Load]:
        return [load for load in self._now.rules(tool) if load.name not in self._gone_names]


class _ChangedCache(InfoCache):
    """Answers for some folders with what they would hold."""

    def __init__(self, now: InfoCache, infos: Mapping[str, SkillInfo]) -> None:
        vars(self).update(vars(now))
        self._infos = infos

    def info(self, folder: Folder) -> SkillInfo:
        return self._infos.get(folder.path) or super().info(folder)
