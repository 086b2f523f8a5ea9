"""The writes that take a run back. Whatever the user has changed since then stays."""

from __future__ import annotations

import os
from itertools import groupby

import msgspec

from skills_manager.adapters.documents.addresses import File, Folder
from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.adapters.documents.opening import document_for
from skills_manager.base import atomic, disk
from skills_manager.base.language import tr
from skills_manager.base.merge import merge
from skills_manager.base.problem import Problem
from skills_manager.base.text import decode_exact, digest
from skills_manager.sync import writer
from skills_manager.sync.backups import GENERATED_DAYS
from skills_manager.sync.ledger_keys import address_of
from skills_manager.sync.plan_entries import entry_digest
from skills_manager.sync.records import Run, Skip, Step, Toggle
from skills_manager.sync.state import State
from skills_manager.sync.writer import Batch, Write, Writer


def take_back(run: Run, into: Writer, synced: list[Step]) -> list[Problem]:
    """Undoes a run, with its switches and choices. Returns what was left as it is, and why.

    `synced` are the steps of the syncs that it caused. The watcher need not skip those items: their cause goes too.
    """
    into.run.undoes = run.id
    left_of_syncs = put_back(synced, into)
    first_own = len(into.run.steps)
    problems = put_back(run.steps, into)
    for step in into.run.steps[first_own:]:
        for part in step.parts:
            if part.key and not run.undoes:
                into.state.ledger(step.scope).skips[part.key] = Skip(part.source, owner_id=part.pack)
    for toggle in run.toggles:
        if toggle.change == "kept":
            into.state.ledger(toggle.scope).skips.pop(toggle.key, None)
        elif toggle.change in ("on", "off") and not problems:
            into.run.toggles.append(_opposite(toggle))
    for choice in run.choices[::-1]:
        if into.state.row(choice.row) == choice.after:  # else the user has chosen again since
            into.choose_row(choice.row, choice.before)
    into.run.in_part = bool(problems or left_of_syncs)
    return problems + left_of_syncs


def put_back(done: list[Step], into: Writer) -> list[Problem]:
    """Reverses these steps, last first. Returns a problem for each that could not be reversed."""
    problems: list[Problem] = []
    for steps in _rounds(done[::-1]):
        batches = []
        # An item goes back whole or not at all: an edited SKILL.md keeps the scripts that it names.
        for _, group in groupby(steps, key=item_of):
            try:
                batches.append(Batch([write for step in group if (write := _reverse(step, into))]))
            except (OSError, Problem) as error:
                problems.append(error if isinstance(error, Problem) else Problem.from_os(error))
        into.apply(batches)
        problems += [batch.error for batch in batches if batch.error]
    return list({str(problem): problem for problem in problems}.values())


def _opposite(toggle: Toggle) -> Toggle:
    return msgspec.structs.replace(toggle, change="off" if toggle.change == "on" else "on")


def item_of(step: Step) -> tuple[str, str]:
    """What a step belongs to: a skill's folder, or else its own file."""
    part = step.parts[0] if step.parts else None
    return step.scope, (part.key or part.pack) if part and part.shape == "folder" else step.path


def _rounds(steps: list[Step]) -> list[list[Step]]:
    """A run may touch one path twice. Each round reads the disk as the round before left it."""
    rounds: list[list[Step]] = [[]]
    touched: set[str] = set()
    for step in steps:
        if step.path in touched or (rounds[-1] and bool(step.moved_to) != bool(rounds[-1][-1].moved_to)):
            rounds.append([])
            touched.clear()
        rounds[-1].append(step)
        touched.add(step.path)
    return rounds


def _reverse(step: Step, into: Writer) -> Write | None:
    if os.path.isabs(step.scope) and not os.path.isdir(step.scope):
        raise Problem(tr("This project's folder is gone, so nothing in it was undone."), path=step.scope)
    if step.moved_to:
        if not os.path.lexists(step.moved_to):
            raise Problem(tr("This is no longer there, so it can't be moved back."), path=step.moved_to)
        return writer.move(step.moved_to, step.path, step.scope, step.parts[0].pack if step.parts else "")
    try:
        found = disk.read(step.path)
    except IsADirectoryError:
        found = None
    current = found.digest if found else ""
    if current == step.before and step.before != step.after:
        return None
    parts = tuple(msgspec.structs.replace(part, owned=part.written, written=part.owned) for part in step.parts)
    generated = bool(parts) and all(part.key for part in parts) and not step.changes_entries
    reverse = Step(step.scope, step.path, current, step.before, users=step.users or not generated, parts=parts)
    if step.is_claim:
        reverse.after = current
        return Write(reverse) if found else None
    if not found or step.executable is not None:
        reverse.mode = step.before_mode
        reverse.executable = None if step.executable is None else bool(step.before_mode & 0o100)
    before = _stored(into.state, step.before, step.path)
    if current == step.after or (generated and (not found or found.text_digest == step.parts[0].written)):
        return Write(reverse, before)
    merged = without_step(step, disk.whole(step.path, found), into.state) if found and not generated else None
    if merged is None:
        raise Problem(tr("It has changed since, so it stays as it is."), path=step.path)
    data = merged.encode() if merged or step.before else None
    reverse.after = "" if data is None else digest(data)
    return Write(reverse, data)


def _stored(state: State, key: str, path: str) -> atomic.Content | None:
    content = state.backups.get(key) if key else None
    if key and content is None:
        message = tr("Its backup is gone: generated files are kept for {days} days.", days=GENERATED_DAYS)
        raise Problem(message, path=path)
    return content


def without_step(step: Step, current: bytes, state: State) -> str | None:
    """The file as it is now, less this step's change. None if the user has changed the same lines or entries."""
    old = decode_exact(atomic.as_bytes(_stored(state, step.before, step.path) or b""), step.path)
    now = decode_exact(current, step.path)
    if step.changes_entries:
        return _with_entries_as_before(step, old, now)
    after = state.backups.get(step.after) if step.before and step.after else None
    return None if after is None else merge(decode_exact(atomic.as_bytes(after), step.path), old, now)


def _with_entries_as_before(step: Step, old: str, now: str) -> str | None:
    """None if one of the step's entries has been edited since."""
    addresses = [address_of(part.key, part.shape) for part in step.parts]
    entries = [address for address in addresses if not isinstance(address, Folder | File)]
    was, document = (document_for(entries[0], text, step.path) for text in (old, now))
    if any(isinstance(one, MarkedText) and one.damage for one in (was, document)):
        return None
    for part, address in zip(step.parts, entries, strict=True):
        current, earlier = document.get(address), was.get(address)
        if current is not None and entry_digest(current) != part.written:
            return None
        if earlier is not None:
            document.put(address, earlier)
        elif current is not None:
            document.remove(address, was.empty_above(address))
    return document.text()
