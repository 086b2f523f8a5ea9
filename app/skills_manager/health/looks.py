"""What was installed when the user last looked, and what has changed since."""

from __future__ import annotations

import contextlib
import os

import msgspec
from msgspec import Struct

from skills_manager.base import atomic
from skills_manager.base.language import later, tr
from skills_manager.base.paths import shown
from skills_manager.base.text import digest

FORMAT = 1


class Seen(Struct, array_like=True, gc=False):
    name: str
    digest: str
    risk: str


class Look(Struct):
    tokens: int = 0
    skills: dict[str, Seen] = {}
    format: int = FORMAT


def changes_since_last(state: str, scope_id: str, now: Look, *, remember: bool) -> list[str]:
    path = f"{state}/looks/{digest(os.fsencode(scope_id))[:16]}.json"
    before, changes = None, []
    try:
        with open(path, "rb") as file:
            data = file.read()
        if msgspec.json.decode(data, type=_Version).format > FORMAT:
            return []
        before = msgspec.json.decode(data, type=Look)
        changes = _changes(before, now)
    except FileNotFoundError:
        pass  # this is the first look
    except (OSError, UnicodeDecodeError, msgspec.DecodeError):
        changes = [tr("Unknown: the record of the last look, {path}, was damaged.", path=shown(path))]
    if remember and now != before:
        with contextlib.suppress(OSError, UnicodeEncodeError):  # the report matters more than the note of it
            atomic.write_private(path, msgspec.json.encode(now), durable=False)
    return changes


class _Version(Struct):
    format: int = FORMAT


def _changes(before: Look, now: Look) -> list[str]:
    old, new = before.skills, now.skills
    groups = {
        later("New: {names}."): [seen.name for key, seen in new.items() if key not in old],
        later("Changed: {names}."): [
            seen.name for key, seen in new.items() if key in old and old[key].digest != seen.digest
        ],
        later("Gone: {names}."): [seen.name for key, seen in old.items() if key not in new],
        later("Risk now: {names}."): [
            f"{seen.name} ({tr(seen.risk or later('no finding'))})"
            for key, seen in new.items()
            if seen.risk != (old[key].risk if key in old else "")
        ],
    }
    changes = [tr(message, names=some(names)) for message, names in groups.items() if names]
    if now.tokens != before.tokens:
        changes.append(tr("Tokens a conversation: {old:,} before, {new:,} now.", old=before.tokens, new=now.tokens))
    return changes


def some(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (tr(" and {n:,} more", n=len(names) - most) if len(names) > most else "")
