"""Takes an edit of one of the user's originals into its pack. If the pack changed too, the two are merged."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from skills_manager.adapters.pack import Pack
from skills_manager.adapters.pack_source import INSTRUCTIONS, ROLES, SKILL_MD
from skills_manager.base import atomic, closed_folders, disk
from skills_manager.base.paths import read_text, real, relative, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean, decode
from skills_manager.delivery import claimed
from skills_manager.delivery.edits.skill_edits import Adoption
from skills_manager.delivery.kind import Edit
from skills_manager.library.catalog import Stored
from skills_manager.library.files.ignored_files import IgnoredFiles
from skills_manager.library.files.keep_back import reason_to_keep_back
from skills_manager.library.files.pack_files import PackFile
from skills_manager.library.files.scan import OUR_NOTES, Listing
from skills_manager.library.own_files.originals import Claim, Original, Role, skill_file
from skills_manager.selection.scope import Scope
from skills_manager.sync.records import Ledger


def claim_of(edit: Edit) -> Claim | None:
    claims = (claim for claim in edit.scope.claims_on(edit.stored) if not claim.is_read_only)
    return next((claim for claim in claims if within(edit.conflicts[0].path, real(claim.original.path))), None)


def adopt(edit: Edit, claim: Claim) -> dict[str, PackFile | None]:
    adoption = _OfAnOriginal(edit, claim)
    for conflict in edit.conflicts:
        assert conflict.theirs is not None
        if conflict.file in ("", SKILL_MD):
            adoption.main_file(conflict.file, decode(atomic.as_bytes(conflict.theirs), conflict.path))
        else:
            adoption.companion(conflict, conflict.theirs)
    return adoption.files


class _OfAnOriginal(Adoption):
    """An original has no header, so its text before and after the edit are both read as an import would read them."""

    def __init__(self, edit: Edit, claim: Claim) -> None:
        super().__init__(edit)
        self.claim, self.path = claim, claim.original.path

    def main_file(self, name: str, text: str) -> None:
        written = self.item.files.get(name) if self.item else None
        before = next((one for one in self._earlier() if written and disk.digests(one)[1] == written.text_digest), None)
        if written and before is None:
            raise self._no_base(text)
        # One that never was the pack's takes its place whole.
        read = partial(claimed.read, self.scope, self.stored.info.id, self.claim.original)
        old, new = read(decode(before, self.path)) if before else self.stored.pack, read(text)
        self._save(old, {INSTRUCTIONS: new.instructions}, _changed_fields(old, new))
        if self.claim.original.role is Role.SKILL:
            self._new_files(real(self.path), text if before else None)

    def _earlier(self) -> Iterator[bytes]:
        """Whatever the file may have held when it was last in sync."""
        as_found = self.edit.backup(self.claim.digest) if self.claim.digest else None
        if as_found is not None:
            yield atomic.as_bytes(as_found)
        for pack in self._versions():
            yield claimed.rewritten(self.scope, pack, self.claim.original, as_found).encode()


def is_up_to_date(scope: Scope, stored: Stored, original: Original) -> bool:
    """Whether an original's main file says just what its pack does."""
    try:
        text = read_text(skill_file(original.path) if original.role is Role.SKILL else original.path)
        found, pack = claimed.read(scope, stored.info.id, original, clean(text or "")), stored.pack
    except Problem:
        return False
    is_whole = found.instructions.strip() == pack.instructions.strip() and not pack.constraints
    return is_whole and _changed_fields(pack, found).keys() <= {"load"} and found.load in ("", pack.load)


def new_files(scope: Scope, stored: Stored, ledger: Ledger) -> dict[str, PackFile]:
    """The files in a pack's original folders that it never had, and that may leave them."""
    found = {}
    originals = (claim.original for claim in scope.claims_on(stored) if claim.content and not claim.is_read_only)
    for folder in {real(one.path) for one in originals if one.role is Role.SKILL and os.path.isdir(one.path)}:
        item = ledger.items.get(relative(folder, scope.root))
        known = {*stored.listing.signatures, *(item.files if item else ()), *OUR_NOTES}
        names = list(disk.walk(folder))
        new = [name for name in names if name not in known and name.lower() not in ROLES]
        ignored = IgnoredFiles(folder).of(Listing(folder, dict.fromkeys(names, 0))) if new else {}
        private = closed_folders.private_among(folder, names)
        for name in new:
            on_disk = disk.read(path := f"{folder}/{name}")
            file = PackFile.of(path, on_disk, private=name in private) if on_disk else None
            if file and not reason_to_keep_back(name, file.content, ignored):
                found[name] = file
    return found


def _changed_fields(old: Pack, new: Pack) -> dict[str, Any]:
    values: dict[str, Any] = {"description": new.description} if new.description != old.description else {}
    if new.globs != old.globs:
        values["globs"] = list(new.globs) or None
    if new.load != old.load:
        values["load"] = new.load or None
    changed = (
        key for key in {*old.frontmatter, *new.frontmatter} if old.frontmatter.get(key) != new.frontmatter.get(key)
    )
    return values | {f"frontmatter.{key}": new.frontmatter.get(key) for key in changed}
