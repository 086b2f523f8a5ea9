"""Measures a scope as it would be after a change and a sync. Nothing is written."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from typing import NamedTuple

from skills_manager.adapters import frontmatter, yaml_write
from skills_manager.base.paths import Paths
from skills_manager.base.text import clean, digest
from skills_manager.delivery.outputs import outputs_of
from skills_manager.delivery.rules.rule_text import Renderer
from skills_manager.health.inventory import Skill
from skills_manager.hub.health import starting_cost
from skills_manager.hub.health.survey import Survey
from skills_manager.hub.sync import what_if_files
from skills_manager.hub.sync.what_if_files import Changes
from skills_manager.loading.files import Files, Overlay
from skills_manager.selection.pack_state import PackState
from skills_manager.selection.scope import Scope
from skills_manager.selection.scope_settings import WhatIf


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
    return {cost.tool: cost.tokens for cost in starting_cost.of_survey(survey)}


class Trials:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._renderer = cache(partial(_renderer, survey.paths))

    @cached_property
    def before(self) -> dict[str, int]:
        return tokens_by_tool(self._survey)

    def after(self, change: Change) -> dict[str, int]:
        changed = {key: (state.stored, state.load) if state else None for key, state in change.packs.items()}
        scope, files = self._survey.scope.what_if(WhatIf(changed=changed)), self._survey.files
        if changed:
            files = what_if_files.with_output(files, self._new_output(scope))
        return tokens_by_tool(self._survey.over(_with_folders_changed(files, change), scope))

    def _new_output(self, scope: Scope) -> Changes:
        """Other packs' output may change too: a rule that was stepped down grows once the budget has room."""
        now, then = self._output_now, self._output(scope)
        changes: Changes = dict.fromkeys(address for address in now if address not in then)
        for address, wanted in then.items():
            old = now.get(address)
            if not (old and wanted and old.recipe == wanted.recipe):
                changes[address] = wanted
        return changes

    @cached_property
    def _output_now(self) -> Changes:
        return self._output(self._survey.scope)

    def _output(self, scope: Scope) -> Changes:
        output: Changes = {}
        for level in filter(None, (scope.user, scope)):
            output |= what_if_files.putting(level.root, outputs_of(level, self._renderer(level.id)).wanted)
        return output


def _renderer(paths: Paths, scope_id: str) -> Renderer:
    """It reads the rules that sync has cached, and is never saved."""
    return Renderer(f"{paths.cache}/rules-{digest(os.fsencode(paths.root + scope_id))[:16]}")


def _with_folders_changed(files: Files, change: Change) -> Overlay:
    """The user's own skill folders are no output, so they are removed or edited here."""
    texts: dict[str, Callable[[], str] | None] = {}
    for folder, description in change.descriptions.items():
        path = files.real(f"{folder}/SKILL.md")
        texts[path] = partial(_with_description, files, path, description)
    texts |= dict.fromkeys(files.real(folder) for skill in change.gone for folder in skill.copies)
    return Overlay(files, texts)


def _with_description(files: Files, path: str, description: str) -> str:
    document = frontmatter.split(clean(files.text(path) or ""), path)
    header = yaml_write.edit(document.header, {"description": description}, path)
    return "".join(document._replace(header=header))
