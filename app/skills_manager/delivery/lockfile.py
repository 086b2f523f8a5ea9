"""Keeping a project's lock file true, and checking its committed files against it where the packs are absent."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import structs

from skills_manager.adapters import headers
from skills_manager.adapters.documents import hook_identity, opening
from skills_manager.adapters.documents.addresses import Block, Element, Key
from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.base import disk
from skills_manager.base.command_hints import command_hint
from skills_manager.base.git import Repo
from skills_manager.base.paths import join, read_text
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, digest
from skills_manager.library import origin, sparse_checkout
from skills_manager.library.catalog import Stored
from skills_manager.selection.scope import Scope, Why
from skills_manager.settings.files import ProjectFile
from skills_manager.settings.lock import Lock, Locked
from skills_manager.sync import writer
from skills_manager.sync.ledger_keys import address_of
from skills_manager.sync.owners import Owner, PackOwner
from skills_manager.sync.plan import Wanted
from skills_manager.sync.plan_entries import entry_digest
from skills_manager.sync.records import Item, Ledger
from skills_manager.sync.writer import Writer

_HASH_LENGTH = 12


def settings_digest(scope: Scope) -> str:
    file = scope.file
    assert isinstance(file, ProjectFile)
    named = sorted(file.tools or ()), sorted(file.packs), sorted(file.sets), sorted(file.disabled)
    return digest((repr((named, file.delivery, file.budget, file.gitignore)) + "in place" * file.in_place).encode())[
        :12
    ]


def entry_for(scope: Scope, stored: Stored) -> Locked:
    """A pack's entry in the lock file. It names a source only if the pack is unedited since it was fetched."""
    locked = Locked(stored.info.version, stored.info.content, group="core" * scope.lies_in_core(stored))
    locked.own = stored.library == scope.id
    came = origin.of(stored.folder) if stored.listing.has_origin else None
    # A folder of this machine means nothing to a teammate, and its path is nobody's business.
    if came and came.commit and came.hash == locked.hash and came.is_shared:
        locked.source, locked.ref, locked.path, locked.commit = came.source, came.ref, came.path, came.commit
        locked.plugin, locked.renamed = came.plugin, came.renamed
    elif not locked.own:
        locked.by = scope.history.author
    return locked


def current(scope: Scope, wanted: list[Wanted], ledger: Ledger, is_left: Callable[[str], bool]) -> Lock:
    """What the lock file should hold. A pack that `is_left` as it was, or whose sync was undone, keeps its entry."""
    old, outputs = scope.lock, dict[str, dict[str, str]]()
    personal = {one.address.path for one in wanted if one.personal}
    for key, item in ledger.items.items():
        is_committed = not os.path.isabs(key) and address_of(key, item.shape).path not in personal
        if item.owner_id in scope.reasons and is_committed and (item.hash or item.shape in ("key", "element")):
            outputs.setdefault(item.owner_id, {}).update([_as_locked(key, item)])
    undone = {skip.owner_id for skip in ledger.skips.values() if not skip.files}
    packs = {}
    for key in scope.reasons:
        was = old.packs.get(key)
        if key in scope.chosen and key not in undone and not is_left(key):
            packs[key] = new = entry_for(scope, scope.chosen[key].stored)
            # The same content, whichever commit we have it from.
            if was and was.hash == new.hash and not (new.own or was.own):
                if was.source and origin.Origin(was.source).is_shared:
                    packs[key] = new = structs.replace(was, group=new.group)
                elif new.by:
                    new.by = was.by
            new.outputs = dict(sorted(outputs.get(key, {}).items()))
            if scope.chosen[key].stored.in_place and not new.outputs:  # so that editing it never touches the lock file
                del packs[key]
        elif was:
            packs[key] = was
    if scope.in_place:
        absent = sparse_checkout.left_out(scope.in_place, old.packs.keys() - packs.keys())
        if sparse_checkout.lacks_a_file_of_servers(scope.in_place.search):
            absent |= set(filter(is_left, old.packs.keys() - packs.keys()))
        packs |= {key: old.packs[key] for key in absent}
    sets = {name: scope.set_members(name) for name in sorted(scope.file.sets)}
    moved = {tool: folder for tool, folder in scope.toolbox.shared_output_dirs().items() if tool in scope.tools}
    return Lock(settings_digest(scope), scope.budget, sets, packs, moved) if packs else Lock()


def locked_entries(lock: Lock) -> dict[Key | Element, PackOwner]:
    """The entries of settings files that are ours. They have no header, so this is how a teammate knows them."""
    found = ((_entry_at(*output), pack) for pack, locked in lock.packs.items() for output in locked.outputs.items())
    return {address: PackOwner(pack) for address, pack in found if address}


def _as_locked(key: str, item: Item) -> tuple[str, str]:
    """An item's name and hash in the lock file. A hook is known by its command, which follows its hash."""
    if item.shape not in ("key", "element"):
        return key, item.hash
    address, found = address_of(key, item.shape), item.files[""].text_digest[:_HASH_LENGTH]
    if not isinstance(address, Element):
        return key, found
    return f"{key.rpartition('/')[0]}/{found[:6]}", f"{found} {hook_identity.command_in(address.identity)}"


def _entry_at(name: str, hashed: str) -> Key | Element | None:
    address = address_of(name, "key") if "#/" in name and not os.path.isabs(name) else None
    if not isinstance(address, Key):
        return None
    if command := hashed[_HASH_LENGTH + 1 :]:
        return Element(address.path, address.pointer[:2], hook_identity.of(command))
    return address if len(address.pointer) == 2 else None


def vouches_for(lock: Lock, owner: Owner, value: Any) -> bool:
    """Whether an entry is as the lock file has it for its owner."""
    locked = lock.packs.get(owner.id)
    hashes = {hashed[:_HASH_LENGTH] for hashed in locked.outputs.values()} if locked else ()
    return isinstance(value, dict) and entry_digest(value)[:_HASH_LENGTH] in hashes


def save(scope: Scope, lock: Lock, run: Writer) -> Problem | None:
    file = scope.lock_file
    if not file or lock == file.lock:
        return None
    data = lock.text().encode() if lock.packs else None
    batch = writer.edit(file.path, file.data, data, scope.id)
    for write in batch.writes:
        write.step.users = False
    run.apply([batch], near=os.path.dirname(file.path))
    if not batch.error:
        file.now_holds(data, lock)
    return batch.error


def verify(scope: Scope) -> tuple[int, list[Problem]]:
    """How many items are as the lock file has them, and what differs. It needs no pack but the project's own."""
    assert scope.lock_file and isinstance(scope.file, ProjectFile)
    problems, count, path, fix = [], 0, scope.lock_file.path, command_hint("Run `skm sync`.")
    if scope.lock.has_markers:
        problems.append(Problem("git left conflict markers here.", path=path, fix=fix))
    elif scope.lock.settings != settings_digest(scope):
        problems.append(Problem("project.yaml has changed since the last sync.", path=path, fix=fix))
    for key in scope.reasons:
        stored, locked = scope.packs.get(key), scope.lock.packs.get(key)
        own = stored if stored and stored.library == scope.id else None
        if scope.reasons[key] is Why.IN_PLACE and not (locked and own):
            continue
        if not locked or (own.info.content != locked.hash if own else locked.own):
            message = f"The output of '{key}' is stale: the pack has changed since."
            problems.append(Problem(message, path=path, fix=fix, pack=key))
        for item, expected in locked.outputs.items() if locked else ():
            if fault := _fault(scope, item, expected):
                message = f"The output of '{key}' {fault}."
                problems.append(Problem(message, path=join(scope.root, item), fix=fix, pack=key))
            count += not fault
    return count, problems + (scope.own.problems if scope.own else [])


def holds_output_of(scope: Scope, pack: str) -> bool:
    """Whether the committed output of a pack is just as the lock file has it."""
    locked = scope.lock.packs.get(pack)
    return bool(locked and not any(_fault(scope, item, expected) for item, expected in locked.outputs.items()))


def _fault(scope: Scope, item: str, expected: str) -> str:
    name, _, block_id = item.partition("#")
    path = scope.boundary.real(join(scope.root, name))
    if not scope.boundary.holds(path) or os.path.islink(f"{path}/SKILL.md"):
        return "lies outside the project"
    if entry := _entry_at(item, expected):
        return _fault_of_entry(scope, path, entry, expected)
    is_folder = os.path.isdir(path)
    found = disk.read(f"{path}/SKILL.md" if is_folder else path)
    text = clean((found.data or b"").decode(errors="replace")) if found else ""
    if block_id:
        text = MarkedText(text).get(Block(name, block_id)) or ""
    if not text:
        is_ignored = isinstance(scope.file, ProjectFile) and scope.file.gitignore and not block_id
        return "" if is_ignored or Repo(scope.root).surely_ignored([path, f"{path}/SKILL.md"]) else "is missing"
    stamp = headers.find(text)
    if not stamp or not stamp.holds(_companions(path) if is_folder else ()):
        return "was edited"
    return "" if stamp.hash == expected else "is stale"


def _fault_of_entry(scope: Scope, path: str, entry: Key | Element, expected: str) -> str:
    try:
        value = opening.settings_document(read_text(path) or "", path).get(entry)
    except Problem:
        return "is in a file that can't be read"
    if value is None:
        return "" if Repo(scope.root).surely_ignored([path]) else "is missing"
    return "" if entry_digest(value)[:_HASH_LENGTH] == expected[:_HASH_LENGTH] else "was edited"


def _companions(folder: str) -> Iterator[tuple[str, str]]:
    for name in disk.walk(folder):
        if name != "SKILL.md" and (found := disk.read(f"{folder}/{name}")):
            yield name, found.text_digest
