"""Takes an edit of one of the user's originals into its pack. If the pack changed too, the two are merged."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from skills_manager.adapters import pack_source
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.pack_source import INSTRUCTIONS, SKILL_MD
from skills_manager.base import atomic, disk
from skills_manager.base.language import tr
from skills_manager.base.paths import real, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode
from skills_manager.delivery import claimed
from skills_manager.delivery.kind import Edit
from skills_manager.delivery.skill_edits import Adoption
from skills_manager.library import rule_files
from skills_manager.library.originals import Claim, Role
from skills_manager.library.pack_files import PackFile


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
        old, new = self._read(decode(before, self.path)) if before else self.stored.pack, self._read(text)
        self._save(old, {INSTRUCTIONS: new.instructions}, _changed_fields(old, new))
        if self.claim.original.role is Role.SKILL:
            self._new_files(real(self.path), text if before else None)

    def _earlier(self) -> Iterator[bytes]:
        """Whatever the file may have held when it was last in sync."""
        if self.claim.digest and (as_found := self.edit.backup(self.claim.digest)) is not None:
            yield atomic.as_bytes(as_found)
        yield from (claimed.rewritten(self.scope, pack, self.claim.original).encode() for pack in self._versions())

    def _read(self, text: str) -> Pack:
        if self.claim.original.role is Role.SKILL:
            return pack_source.from_skill_md(self.stored.info.id, text, self.path)
        recognised = rule_files.Recogniser(self.scope.toolbox).recognise(self.path, self.path)
        packs = rule_files.read(self.path, text, recognised, split=False) if recognised else []
        if not packs:
            raise Problem(tr("The edit leaves the pack no instructions."), fix=tr("Switch the pack off instead."))
        return packs[0]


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
