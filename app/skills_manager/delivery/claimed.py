"""The user's originals that library packs were made from, at user level. Each counts as delivered where it lies.

It keeps its own bytes until its pack changes. It never gets a version header, so `uninstall` can simply leave it.
"""

from __future__ import annotations

import contextlib
import json
import os
from functools import partial

import msgspec
from msgspec import structs

from skills_manager.adapters import formats, headers, pack_source
from skills_manager.adapters.documents.addresses import Address, File, Folder, Key
from skills_manager.adapters.formats.protocol import Rule
from skills_manager.adapters.pack import MANUAL, SKILL, Pack
from skills_manager.base import atomic, disk
from skills_manager.base.atomic import Content
from skills_manager.base.language import tr
from skills_manager.base.paths import USER, real
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, decode_exact, digest
from skills_manager.delivery import original_text
from skills_manager.delivery.kind import Backup, for_original
from skills_manager.delivery.skills import commands
from skills_manager.delivery.skills.skill_folder import SkillFolder, skill_draft
from skills_manager.library import settings_files
from skills_manager.library.catalog import Stored
from skills_manager.library.own_files.originals import Claim, Original, Role, skill_file
from skills_manager.library.tool_files import rule_files
from skills_manager.selection.scope import Scope
from skills_manager.settings.toolbox import Toolbox
from skills_manager.sync.facts import Fact
from skills_manager.sync.owners import PackOwner
from skills_manager.sync.plan import Value, Wanted
from skills_manager.sync.settings_backups import Typed, typed_key

CLAIMS: Fact[tuple[Claim, ...]] = Fact("originals", tuple[Claim, ...], ())
"""By pack."""


def wanted(scope: Scope, backup: Backup) -> list[Wanted]:
    on = [scope.chosen[key].stored for key in scope.claims if key in scope.chosen] if scope.is_user else []
    claims = ((stored, claim) for stored in on for claim in scope.claims_on(stored) if not claim.is_read_only)
    return list(filter(None, (wanted_for(scope, stored, claim, backup) for stored, claim in claims)))


def wanted_for(scope: Scope, stored: Stored, claim: Claim, backup: Backup) -> Wanted | None:
    """What one original should hold."""
    backup = partial(_as_found, scope, claim, backup)
    if stored.info.kind == SKILL:
        return _wanted(scope, stored, claim, backup)
    found = for_original(stored.info.kind, scope, stored, claim, backup)
    if found and isinstance(found.address, Key) and isinstance(value := found.render(), Value):
        found.render = partial(structs.replace, value, as_typed=partial(_as_typed, found.address, backup))
    return found


def _as_typed(address: Key, backup: Backup) -> Typed | None:
    kept = backup(typed_key(real(address.path), address.pointer))
    return msgspec.json.decode(atomic.as_bytes(kept), type=Typed) if kept else None


def is_there(address: Address) -> bool:
    """Whether the user's original is in its place. In a settings file that can't be read, it may well be."""
    if not isinstance(address, Key):
        return bool(os.path.isfile(address.path) or skill_file(address.path))
    try:
        return address.pointer[1] in settings_files.values_in(address.path).get(address.pointer[0], ())
    except Problem:
        return True


def _as_found(scope: Scope, claim: Claim, backup: Backup, key: str) -> Content | None:
    """A lost backup is no reason to rewrite an original that still holds the same."""
    if (kept := backup(key)) is not None:
        return kept
    with contextlib.suppress(OSError, Problem):
        if (now := content_now(scope.toolbox, claim.original, scope.id)) and digest(now) == key:
            return now
    return None


def content_now(toolbox: Toolbox, original: Original, scope_id: str) -> bytes | None:
    """Of an original's main file; or a server's entry, as JSON."""
    if original.role is Role.SERVER:
        place = toolbox.native_places(original.tool, user=scope_id == USER).mcp
        entry = settings_files.servers_in(original.file, place).get(original.name) if place else None
        return json.dumps(entry, default=str).encode() if entry else None
    main = real(skill_file(original.path) if original.role is Role.SKILL else original.path)
    return disk.whole(main, found) if (found := disk.read(main)) else None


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
    form = scope.toolbox.formats[names[0]] if names else formats.BUILT_IN["paths"]
    text = form.render(Rule(structs.replace(pack, files=()), "text", pack.instructions, pack.constraints))
    # The user's file had no title of ours above its text.
    return headers.Draft.of(text, pack.id, pack.version).content.replace(f"# {pack.name}\n\n", "", 1)
