"""Planning the blocks of one shared file."""

from __future__ import annotations

from skills_manager.adapters import headers
from skills_manager.adapters.documents import marked_text
from skills_manager.adapters.documents.marked_text import Block, Damage, SharedFile
from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem, too_new
from skills_manager.base.text import MAX_TEXT_BYTES, decode_exact, digest, too_large
from skills_manager.sync import merge_leftovers
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.plan import Action, Change, Wanted
from skills_manager.sync.plan_context import Planning
from skills_manager.sync.records import Entry, Part, Step, Written
from skills_manager.sync.writer import Batch, Write, read_only


def block_digest(text: str) -> str:
    return digest(text.encode())


class SharedItem:
    def __init__(self, planning: Planning, key: str, wanted: dict[str, Wanted], listed: list[str]) -> None:
        self.planning, self.key, self.wanted, self.listed = planning, key, wanted, listed
        self.path = planning.path(key)
        self.batch = Batch([])
        self.parts: list[Part] = []
        self.changes: list[Change] = []
        self.merged: set[str] = set()
        """The blocks in which git left conflict markers, and that nobody has edited."""

    def plan(self) -> None:
        found = disk.read(self.path)
        if found and found.size > MAX_TEXT_BYTES:
            raise too_large(self.path)
        old = decode_exact(disk.whole(self.path, found), self.path) if found else ""
        file = self._untangled(old) or self._undamaged(old)
        if not file:
            return
        for block in file.blocks:
            if block.stamp.format > headers.FORMAT:
                raise too_new(self.path, block.stamp.format)
        request = self.planning.request
        strays = [block.id for block in file.blocks if request.knows(block.id)]
        for block_id in dict.fromkeys([*self.wanted, *self.listed, *strays]):
            if block_id not in request.frozen and (block_id in self.wanted or block_id not in request.spared):
                self._plan_block(file, block_id)
        if self.changes:
            file.order(list(self.wanted))
        new = str(file)
        if new == old:
            return
        if len(new.encode()) > MAX_TEXT_BYTES:
            fix = tr("Lower `max_inject_tokens`.")
            raise Problem(tr("Our blocks would take this file past 1 MiB."), path=self.path, fix=fix)
        if found and not found.mode & 0o200:
            raise read_only(self.path)
        if not old:
            self.planning.plan.was_empty[self.path] = bool(found)
        data = new.encode() if new or self.path in self.planning.state.empties else None
        after = "" if data is None else digest(data)
        step = Step(request.scope, self.path, found.digest if found else "", after, users=True, parts=tuple(self.parts))
        self.batch.writes.append(Write(step, data))
        self.planning.plan.changes += self.changes or [Change(self.key, self.path, "", "update", (), self.batch)]

    def _untangled(self, text: str) -> SharedFile | None:
        """The file without the conflict markers in our blocks, if each of those can be written anew."""
        planning, untangled = self.planning, merge_leftovers.untangle(text)
        if not untangled or not (self.wanted or self.listed):
            return None
        for block in (block for block in untangled.file.blocks if block.id in untangled.blocks):
            wanted = self.wanted.get(block.id)
            if block.id in planning.request.frozen or not (wanted or planning.request.knows(block.id)):
                return None
            merged_lines = set(block.text.splitlines()) - untangled.from_hunks
            # A block with a dot in its id is a list or a pointer, which has no recorded versions to go by.
            if "." not in block.id and planning.holds_an_edit(
                merged_lines, block.id, wanted.draft().content if wanted else ""
            ):
                return None
        self.merged = untangled.blocks
        planning.report([self._damage(damage) for damage in untangled.file.damage[:1]], self.key)
        return untangled.file

    def _damage(self, damage: Damage) -> Conflict:
        message = tr("In your own text {cause}.", cause=damage.cause)
        return Conflict(self.key, "file", self.path, "", "damaged", message, damage.line)

    def _undamaged(self, text: str) -> SharedFile | None:
        file = SharedFile(text)
        if not file.damage:
            self.planning.report([], self.key)
            return file
        if not (self.wanted or self.listed):
            return None
        damage = file.damage[0]
        message = tr("Nothing is written to this file: {cause}.", cause=damage.cause)
        mended = marked_text.without_stray_markers(text, [wanted.draft().widest() for wanted in self.wanted.values()])
        conflict = Conflict(self.key, "file", self.path, "", "damaged", message, damage.line, theirs=text.encode())
        conflict.ours = mended.encode()
        conflict.source = block_digest(" ".join(wanted.source for wanted in self.wanted.values()))
        self.planning.expire_hold(self.key, conflict.source)
        if self.planning.is_overwritten(conflict) and not (file := SharedFile(mended)).damage:
            return file
        self.planning.report([conflict], self.key)
        return None

    def _plan_block(self, file: SharedFile, block_id: str) -> None:
        planning, key = self.planning, f"{self.key}#{block_id}"
        wanted, block, entry = self.wanted.get(block_id), file.get(block_id), planning.ledger.entries.get(key)
        if planning.is_undone(key, wanted):
            return
        draft = wanted.draft() if wanted else None
        if block and draft and block.stamp.content == draft.content and block.stamp.hash == draft.hash:
            generated = planning.time_of(draft, block.stamp.generated)
            files = {"": Written(block_digest(block.text))}
            planning.ledger.entries[key] = Entry("block", block_id, files, "", draft.hash, generated)
            planning.report([], key)
            planning.plan.in_sync += 1
            return
        text = draft.text(planning.time_of(draft)) if draft else None
        conflicts = []
        is_edited = block and not block.stamp.holds() and not (draft and block.stamp.content == draft.content)
        if block and is_edited and block_id not in self.merged:
            if not (wanted or entry):
                return
            conflict = self._conflict(key, block, text, wanted)
            conflicts = [] if planning.is_overwritten(conflict) else [conflict]
        planning.report(conflicts, key)
        if conflicts:
            return
        action: Action
        if text is not None:
            action = "update" if block else "restore" if entry else "create"
            file.put(block_id, text)
        elif block:
            action = "remove"
            file.remove(block_id)
        else:
            del planning.ledger.entries[key]
            return
        owned = entry.files[""].text_digest if entry else ""
        if block and text is None:
            owned = block_digest(block.text)
        part = Part(block_id, key=key, kind="block", owned=owned, written=block_digest(text) if text else "")
        change = Change(key, self.path, block_id, action, (), self.batch)
        if wanted and draft:
            part.version, part.tools, part.source = wanted.version, wanted.tools, wanted.source
            change.tools = wanted.tools
            change.settled = Entry("block", block_id, {}, "", draft.hash, planning.time_of(draft))
        self.parts.append(part)
        self.changes.append(change)

    def _conflict(self, key: str, block: Block, text: str | None, wanted: Wanted | None) -> Conflict:
        message = tr("Its block was edited here since we wrote it.")
        conflict = Conflict(key, "block", self.path, block.id, "edited", message, block.line)
        if merge := marked_text.GIT_CONFLICT.search(block.text):
            conflict.cause, conflict.message = "damaged", tr("git left conflict markers in its block.")
            conflict.line += block.text.count("\n", 0, merge.start())
        conflict.theirs, conflict.ours = block.text.encode(), text.encode() if text else None
        conflict.source = wanted.source if wanted else ""
        return conflict
