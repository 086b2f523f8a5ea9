"""The reports that compare: hooks with hooks, skills with skills, and skills with the project's stack."""

from __future__ import annotations

from typing import NamedTuple

from skills_manager.health import hooks as hook_check
from skills_manager.health import overlap as overlap_check
from skills_manager.health import profile as profile_check
from skills_manager.health.hooks import HookFinding
from skills_manager.health.inventory import Skill
from skills_manager.health.overlap import Item
from skills_manager.health.profile import Profile
from skills_manager.hub.health.survey import Survey, folder_of, surveyed


def hooks(scope_id: str) -> list[HookFinding]:
    """The hooks that collide, are doubled or name a missing program."""
    with surveyed(scope_id) as survey:
        loader = survey.loader
        # Copies in the folders of tools that don't run a skill's hooks would look like doubles.
        tools = [tool for tool, row in loader.toolbox.tools.items() if row.loading.hooks_in_skills]
        files = [skill.path for tool in tools for skill in loader.skills(tool) if skill.is_on]
        plugins = {name: plugin.folder for tool in tools for name, plugin in loader.plugins(tool).items()}
        return hook_check.report(survey.scope.toolbox, survey.scope.boundary, plugins, files)


class Overlap(NamedTuple):
    first: str
    first_layer: str
    second: str
    second_layer: str
    reason: str


def overlap(scope_id: str) -> list[Overlap]:
    """The pairs of skills that do the same job."""
    with surveyed(scope_id) as survey:
        items = {key: item_of(survey, skill) for key, skill in survey.inventory.skills.items()}
    pairs = [(items[first], items[second], why) for first, second, why in overlap_check.find(list(items.values()))]
    return [Overlap(one.name, one.layer, other.name, other.layer, why) for one, other, why in pairs]


def item_of(survey: Survey, skill: Skill) -> Item:
    stored = survey.scope.packs.get(skill.pack)
    folders = [folder_of(stored.listing)] if stored else skill.folders
    digest = survey.cache.info(folders[0]).text_digest if folders else ""
    return Item(skill.key, skill.name, skill.layer, survey.description(skill), digest)


def profile(scope_id: str) -> Profile:
    """How the skills suit the project's stack. It is empty at user level, which has no manifests."""
    with surveyed(scope_id) as survey:
        scope = survey.scope
        if scope.is_user:
            return Profile([], [], [])
        loaded = {skill.name: survey.description(skill) for skill in survey.inventory.skills.values()}
        off = [key for key in survey.skill_packs if key not in scope.available and key not in loaded]
        described = [(key, scope.packs[key].info.description) for key in off]
        return profile_check.report(scope.root, list(loaded.items()), described)
