"""Describes a setup: what each tool has and gets, what that costs, and what is left alone."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from skills_manager.adapters.documents.addresses import Element, Folder
from skills_manager.adapters.pack import HOOK, SERVER, SUBAGENT
from skills_manager.base import remedies
from skills_manager.base.git import Repo
from skills_manager.base.language import later, tr
from skills_manager.base.paths import join, real, relative
from skills_manager.base.problem import Problem
from skills_manager.delivery.kind import Outputs
from skills_manager.delivery.skill_outputs import line_tokens
from skills_manager.hub.setup import copied_secrets, not_carried
from skills_manager.hub.setup.not_carried import LeftAlone
from skills_manager.hub.setup.preview import Question, ScopePreview, Thing, ToolRow
from skills_manager.hub.sync.scope_plan import Planned
from skills_manager.hub.views import Changed, ScopeReport
from skills_manager.library import originals
from skills_manager.selection.pack_state import PackState
from skills_manager.selection.scope import Scope
from skills_manager.sync.owners import BuiltIn

_MANY_FILES = 40
_KINDS = {SUBAGENT: Thing.SUBAGENT, SERVER: Thing.MCP_SERVER, HOOK: Thing.HOOK}
_LEFT_ALONE = {
    Thing.SUBAGENT: later("Subagents are left as they are, and not passed on: {names}."),
    Thing.MCP_SERVER: later("MCP servers are left as they are, and not passed on: {names}."),
    Thing.HOOK: later("Hooks are left as they are, and not passed on: {names}."),
}


def describe(planned: Planned, report: ScopeReport, held: list[Problem], questions: list[Question]) -> ScopePreview:
    """`report` has the changes: those to come, or those that were just made."""
    scope = planned.scope
    tools = (*scope.tools, *scope.personal_tools)
    on = {key: chosen for key, chosen in (scope.inherited | scope.chosen).items() if _belongs_here(scope, chosen)}
    claimed = {
        real(one.path) for chosen in on.values() for one in chosen.originals if one.role != Thing.INSTRUCTIONS.value
    }
    entries = {(real(one.file), key) for key, chosen in on.items() for one in chosen.originals if one.name}
    files = [one for one in report.changes if one.path not in claimed and (one.path, one.pack) not in entries]
    our_hooks = [one.address.identity for one in planned.outputs.wanted if isinstance(one.address, Element)]
    left_alone = not_carried.find(
        scope.toolbox, scope.boundary, scope.root, tools, user=scope.is_user, our_hooks=our_hooks
    )

    found = Counter(_thing(chosen) for chosen in on.values() if chosen.originals)
    found.update(thing for thing, _ in {(one.thing, one.name) for one in left_alone})
    rows = [_row(planned, on, files, tool, left_alone, synced=report.synced) for tool in tools]
    notes = [
        *report.notes,
        *_listed_twice(planned, on),
        *_about_the_project(planned, files),
        *_left_alone(left_alone),
    ]
    notes = list({str(note): note for note in notes}.values())
    return ScopePreview(
        scope.id,
        rows,
        _in_order(found),
        files,
        questions,
        held,
        notes,
        report.problems,
        report.conflicts,
        copied_secrets.among(planned, files),
    )


def _belongs_here(scope: Scope, chosen: PackState) -> bool:
    """What a project inherits is counted at user level."""
    key = chosen.stored.info.id
    return key in scope.on.reasons or key in scope.on.personal


def _thing(chosen: PackState) -> Thing:
    if chosen.originals:
        return Thing(chosen.originals[0].role.value)
    if thing := _KINDS.get(chosen.stored.info.kind):
        return thing
    return Thing.COMMAND if chosen.load == "manual" else Thing.SKILL


def _in_order(counts: Counter[Thing]) -> dict[Thing, int]:
    return {thing: counts[thing] for thing in Thing if counts[thing]}


def _row(
    planned: Planned,
    on: dict[str, PackState],
    files: list[Changed],
    tool: str,
    left_alone: list[LeftAlone],
    *,
    synced: bool,
) -> ToolRow:
    scope, outputs = planned.scope, planned.outputs
    new = {
        (change.path, change.pack) for change in files if change.action == "create" or change.pack == BuiltIn.BRIDGE.id
    }

    def is_new(path: str, pack: str) -> bool:
        return bool(path and new) and not new.isdisjoint(
            (real(join(scope.root, path)), one) for one in (pack, BuiltIn.BRIDGE.id)
        )

    names_only = scope.toolbox.tools[tool].loading.names_only
    # For each pack that the tool ends up with: whether it is new to it, and its tokens in each conversation.
    packs = {
        key: (False, _listing(on[key], names_only)) for key in on if tool in on[key].has and not on[key].is_users_rule
    }
    for wanted in outputs.wanted:
        key = wanted.owner.id
        if tool in wanted.tools and key in on and key not in packs and not on[key].is_users_rule:
            packs[key] = is_new(wanted.address.path, key), _listing(on[key], names_only)
    packs |= {one.pack: (is_new(one.path, one.pack), one.tokens) for one in outputs.reached if one.tool == tool}

    has = Counter(_thing(on[key]) for key, (gets, _) in packs.items() if key in on and not gets)
    has.update(one.thing for one in left_alone if one.tool == tool)
    gets = Counter(_thing(on[key]) for key, (gets, _) in packs.items() if key in on and gets)
    rules = outputs.tokens.get(tool, 0)
    before = sum(tokens for gets, tokens in packs.values() if not gets) + rules * synced
    after = sum(tokens for _, tokens in packs.values()) + rules
    if scope.toolbox.tools[tool].loading.same_name in ("", "both"):  # it lists each copy that it can see
        for key, copies in _folders_seen(scope, outputs, tool, is_new).items():
            before += max(copies.count(False) - 1, 0) * _listing(on[key], names_only)
            after += (len(copies) - 1) * _listing(on[key], names_only)
    name = scope.toolbox.tools[tool].name
    return ToolRow(tool, name, _in_order(has), _in_order(gets), before, after, tool in scope.personal_tools)


def _folders_seen(
    scope: Scope, outputs: Outputs, tool: str, is_new: Callable[[str, str], bool]
) -> dict[str, list[bool]]:
    """For each pack, the skill folders that the tool would find, as whether each is new."""
    places = scope.toolbox.places(tool, user=scope.is_user)
    roots, seen = {real(join(scope.root, path)) for path in places.skills}, defaultdict[str, dict[str, bool]](dict)
    for key, chosen in scope.chosen.items():
        for original in chosen.originals:
            if original.role is originals.Role.SKILL and tool in scope.holders.of([original]):
                seen[key][real(original.path)] = False
    for wanted in outputs.wanted:
        key, path = wanted.owner.id, join(scope.root, wanted.address.path)
        if isinstance(wanted.address, Folder) and key in scope.chosen and real(os.path.dirname(path)) in roots:
            seen[key].setdefault(real(path), is_new(wanted.address.path, key))
    return {key: list(folders.values()) for key, folders in seen.items()}


def _listing(chosen: PackState, names_only: bool) -> int:
    info = chosen.stored.info
    return line_tokens(info, names_only) if info.listing and chosen.load != "manual" else 0


def _listed_twice(planned: Planned, on: dict[str, PackState]) -> Iterator[Problem]:
    """A tool that reads two vendors' folders sees both the original and the copy that another tool needs."""
    scope = planned.scope
    for tool in (tool for tool in scope.tools if scope.toolbox.tools[tool].loading.same_name == "both"):
        copies = Counter(
            wanted.owner.id
            for wanted in planned.outputs.wanted
            if isinstance(wanted.address, Folder) and tool in wanted.tools and wanted.owner.id in on
            if all(wanted.address.path != original.path for original in on[wanted.owner.id].originals)
        )
        if twice := [key for key, number in copies.items() if number + (tool in on[key].has) > 1]:
            row = scope.toolbox.tools[tool]
            text = tr(
                "{tool} reads other tools' folders too, so it lists some skills twice ({n}).",
                tool=row.name,
                n=len(twice),
            )
            yield Problem(text, fix=tr(row.loading.own_folders_only))


def _about_the_project(planned: Planned, files: list[Changed]) -> Iterator[Problem]:
    scope = planned.scope
    if scope.is_user or not scope.in_place:
        return
    generated = defaultdict[str, list[str]](list)
    for path, program in scope.in_place.generated.items():
        generated[program].append(relative(path, scope.root))
    for program, paths in generated.items():
        text = tr(
            "{program} generates these, so they are left alone: {paths}.", program=program, paths=", ".join(paths)
        )
        yield Problem(text, fix=remedies.MOVE_OVER.about(program))
    if nested := originals.in_nested_places(scope.in_place.search):
        text = tr("Skills, rules and commands below the top are not passed on: {paths}.", paths=", ".join(nested))
        yield Problem(text)
    for tool in scope.tools:
        row = scope.toolbox.tools[tool]
        for name in (name for name in row.project.first_of if "override" in name):
            if os.path.isfile(f"{scope.root}/{name}"):
                yield Problem(
                    tr("{tool} reads this in place of the others, and it is not passed on.", tool=row.name),
                    path=f"{scope.root}/{name}",
                )
    if len(files) > _MANY_FILES:
        yield Problem(
            tr("That is many files."),
            fix=remedies.FEWER_FILES,
        )
    personal = {join(scope.root, one.address.path) for one in planned.outputs.wanted if one.personal}
    shared = [one.path for one in files if one.path not in personal and one.tools]
    ignored = Repo(scope.root).surely_ignored(
        [f"{path}/SKILL.md" if not os.path.splitext(path)[1] else path for path in shared]
    )
    if folders := sorted({relative(path, scope.root).partition("/")[0] for path in ignored}):
        text = tr("Git ignores our output in {paths}, so teammates get it when they sync.", paths=", ".join(folders))
        yield Problem(text)


def _left_alone(found: list[LeftAlone]) -> Iterator[Problem]:
    for thing, sentence in _LEFT_ALONE.items():
        by_path = defaultdict[str, list[str]](list)
        for one in (one for one in found if one.thing is thing):
            path = os.path.dirname(one.path) if thing is Thing.SUBAGENT else one.path
            by_path[path] += [one.name] * (one.name not in by_path[path])
        fix = remedies.IMPORT_HOOKS if thing is Thing.HOOK else ""
        yield from (
            Problem(tr(sentence, names=", ".join(names)), path=path, fix=fix) for path, names in by_path.items()
        )
