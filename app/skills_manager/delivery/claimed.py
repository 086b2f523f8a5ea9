"""The user's originals that library packs were made from, at user level. Each counts as delivered where it lies.

It keeps its own bytes until its pack changes. It never gets a version header, so `uninstall` can simply leave it.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from functools import partial
from typing import cast

from msgspec import structs

from skills_manager.adapters import formats, headers, pack_source
from skills_manager.adapters.documents.addresses import File, Folder
from skills_manager.adapters.formats.protocol import Rule
from skills_manager.adapters.pack import MANUAL, SKILL, Pack
from skills_manager.base import atomic
from skills_manager.base.atomic import Content
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, decode_exact
from skills_manager.delivery import commands, original_text
from skills_manager.delivery.kind import WithOriginals, kind_named
from skills_manager.delivery.skill_folder import SkillFolder, skill_draft
from skills_manager.library import rule_files
from skills_manager.library.catalog import Stored
from skills_manager.library.originals import Claim, Original, Role
from skills_manager.selection.scope import Scope
from skills_manager.sync.facts import Fact
from skills_manager.sync.owners import PackOwner
from skills_manager.sync.plan import Wanted

CLAIMS: Fact[tuple[Claim, ...]] = Fact("originals", tuple[Claim, ...], ())
"""By pack."""
Backup = Callable[[str], Content | None]


def wanted(scope: Scope, backup: Backup) -> list[Wanted]:
    on = [scope.chosen[key].stored for key in scope.claims if key in scope.chosen] if scope.is_user else []
    claims = ((stored, claim) for stored in on for claim in scope.claims_on(stored) if not claim.is_read_only)
    found = (
        (_wanted if stored.info.kind == SKILL else _of_another_kind)(scope, stored, claim, backup)
        for stored, claim in claims
    )
    return [one for one in found if one]


def _of_another_kind(scope: Scope, stored: Stored, claim: Claim, backup: Backup) -> Wanted | None:
    kept = backup(claim.digest) if claim.digest else None
    as_found = None if kept is None else atomic.as_bytes(kept)
    return cast(WithOriginals, kind_named(stored.info.kind)).for_original(scope, stored, claim, as_found)


def _wanted(scope: Scope, stored: Stored, claim: Claim, backup: Backup) -> Wanted:
    info, original = stored.info, claim.original
    is_unchanged = claim.content == info.content
    address = Folder(original.path) if original.role is Role.SKILL else File(original.path)
    render = partial(_content, scope, stored, claim, backup)
    recipe = f"{info.digest} {claim.digest} {is_unchanged}"
    one = Wanted(address, PackOwner(info.id), scope.holders.of([original]), recipe, render, False, info.version)
    one.source = info.digest
    if original.role is Role.SKILL:
        needs_policy = any(scope.toolbox.tools[tool].loading.manual == "policy" for tool in one.tools)
        folder = SkillFolder(stored, policy=needs_policy and info.load == MANUAL and not is_unchanged)
        files = [file for file in folder.files if file.path in claim.files or not is_unchanged]
        one.companions = tuple(file for file in files if file.path not in claim.links)
        one.companion = folder.content
    return one


def _content(scope: Scope, stored: Stored, claim: Claim, backup: Backup) -> bytes:
    as_found = backup(claim.digest) if claim.digest else None
    if claim.content == stored.info.content and as_found is not None:
        return atomic.as_bytes(as_found)
    return rewritten(scope, stored.pack, claim.original, as_found).encode()


def rewritten(scope: Scope, pack: Pack, original: Original, as_found: Content | None) -> str:
    """The original's text with the pack's changes. Where it can't be edited safely, it is written anew."""
    anew = _rendered(scope, pack, original)
    if as_found is None:
        return anew
    with contextlib.suppress(Problem):
        typed = decode_exact(atomic.as_bytes(as_found), original.path)
        old = structs.replace(read(scope, pack.id, original, clean(typed)), id=pack.id, files=pack.files)
        is_derived = pack.description == pack_source.first_paragraph(pack.instructions)
        not_added = ["description"] if is_derived else []
        text = original_text.with_change(
            typed, _rendered(scope, old, original), anew, original.path, not_added=not_added
        )
        # A rule may say when it applies in another tool's keys, which would then still hold.
        edited, wanted = (read(scope, pack.id, original, clean(one)) for one in (text, anew))
        if (edited.globs, edited.load) in ((wanted.globs, wanted.load), (pack.globs, pack.load)):
            return text
    return anew


def read(scope: Scope, pack_id: str, original: Original, text: str) -> Pack:
    """An original's text, as an import would read it."""
    if original.role is Role.SKILL:
        return pack_source.from_skill_md(pack_id, text, original.path)
    recognised = rule_files.Recogniser(scope.toolbox).recognise(original.path, original.path)
    if not (packs := rule_files.read(original.path, text, recognised, split=False) if recognised else []):
        raise Problem(tr("The edit leaves the pack no instructions."), fix=tr("Switch the pack off instead."))
    return packs[0]


def _rendered(scope: Scope, pack: Pack, original: Original) -> str:
    """A pack in the form that its original has."""
    if original.role is Role.SKILL:
        return skill_draft(pack).content
    if original.role is Role.COMMAND:
        return commands.text_at(scope, pack, original.path)
    places = (rule for tool in scope.toolbox.tools for rule in scope.toolbox.native_places(tool, user=True).rules)
    names = [rule.format for rule in places if os.path.dirname(rule.path) == original.place]
    form = scope.toolbox.formats[names[0]] if names else formats.paths
    text = form.render(Rule(structs.replace(pack, files=()), "text", pack.instructions, pack.constraints))
    # The user's file had no title of ours above its text.
    return headers.Draft.of(text, pack.id, pack.version).content.replace(f"# {pack.name}\n\n", "", 1)
