"""Unsaved work. A draft knows what it started from, so a change on disk can be merged into it."""

from __future__ import annotations

import contextlib
import os

import msgspec
from msgspec import Struct

from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.base.merge import merge
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem, too_new
from skills_manager.base.text import digest
from skills_manager.hub.packs import typed_secrets
from skills_manager.library.editing.editable_pack import BODIES, Values

FORMAT = 1


class Draft(Struct, frozen=True):
    """The editor's values: `base` as they were loaded, and `mine` as the user has typed them."""

    base: Values
    mine: Values
    format: int = FORMAT

    @property
    def changed(self) -> list[str]:
        return [key for key, text in self.mine.items() if text != self.base.get(key)]


class _Versioned(Struct):
    format: int


def rebased(draft: Draft, on_disk: Values) -> tuple[Draft, list[str]]:
    """Merges the disk's changes into a draft. Returns it with the keys that clash, which keep their old base."""
    base, mine, clashes = dict(on_disk), dict(on_disk), []
    for key in draft.changed:
        was, typed, theirs = draft.base.get(key, ""), draft.mine[key], on_disk.get(key)
        merged = typed if theirs in (was, typed) else None
        if merged is None and theirs is not None and key in BODIES:
            merged = merge(was, typed, theirs)
        if merged is None:
            clashes.append(key)
            base[key] = was
        mine[key] = typed if merged is None else merged
    return Draft(base, mine), clashes


def settled(draft: Draft, on_disk: Values, clashes: list[str], *, keep_mine: bool) -> Draft:
    """Resolves the clashes for one side.

    Kept text whose field the pack no longer has is appended to the instructions.
    """
    base, mine = dict(draft.base), dict(draft.mine)
    for key in sorted(clashes, key=lambda key: key not in on_disk):
        if key in on_disk:
            base[key], mine[key] = on_disk[key], mine[key] if keep_mine else on_disk[key]
        else:
            del base[key]
            text = mine.pop(key)
            if keep_mine and "instructions" in mine:
                mine["instructions"] += f"\n{text}"
    return Draft(base, mine)


def path_of(folder: str) -> str:
    return f"{Paths.current().state}/drafts/{digest(os.fsencode(folder))[:16]}.json"


def exists(folder: str) -> bool:
    return os.path.exists(path_of(folder))


def load(folder: str) -> Draft | None:
    """The pack's draft, if any. A damaged one is set aside, where its text can still be read."""
    path = path_of(folder)
    try:
        with open(path, "rb") as file:
            data = file.read()
        if (found := msgspec.json.decode(data, type=_Versioned).format) > FORMAT:
            raise too_new(path, found)
        return msgspec.json.decode(data, type=Draft)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        os.replace(path, f"{path}.damaged")
        return None


def set_aside_if_damaged(folder: str) -> Problem | None:
    """Returns what to tell the user, if the draft was damaged."""
    with contextlib.suppress(Problem):  # a newer release's draft is not damaged
        if exists(folder) and load(folder) is None:
            message = tr("The unsaved work on this pack was damaged. What is left of it is in this file.")
            return Problem(message, path=f"{path_of(folder)}.damaged")
    return None


def without_secrets(folder: str, draft: Draft) -> Draft:
    return Draft(draft.base, typed_secrets.hidden(draft.base, draft.mine, folder).values)


def keep(folder: str, draft: Draft) -> None:
    """Stores a draft, with a reference for each secret. It takes no lock, since it runs at every keystroke."""
    draft = without_secrets(folder, draft)
    if not draft.changed:
        discard(folder)
        return
    try:
        atomic.write_private(path_of(folder), msgspec.json.encode(draft))
    except OSError as error:
        raise Problem.from_os(error, path_of(folder)) from None


def discard(folder: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path_of(folder))
