"""Tells what has changed since the user last opened the health overview, from a record in `state/looks/`."""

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


class SeenSkill(Struct, array_like=True, gc=False):
    """One skill as an overview showed it."""

    name: str
    digest: str
    risk: str


class OverviewRecord(Struct):
    """What an overview showed: the tokens a conversation, and the skills by their keys."""

    tokens: int = 0
    skills: dict[str, SeenSkill] = {}
    format: int = FORMAT


def changes_since_last(state: str, scope_id: str, now: OverviewRecord, *, remember: bool) -> list[str]:
    """Describes how `now` differs from the stored record. With `remember`, `now` becomes the new record."""
    path = f"{state}/looks/{digest(os.fsencode(scope_id))[:16]}.json"
    before, changes = None, []
    try:
        with open(path, "rb") as file:
            data = file.read()
        if msgspec.json.decode(data, type=_Version).format > FORMAT:
            return []
        before = msgspec.json.decode(data, type=OverviewRecord)
        changes = _changes(before, now)
    except FileNotFoundError:
        pass  # this is the first overview
    except (OSError, UnicodeDecodeError, msgspec.DecodeError):
        changes = [tr("Unknown: the record of the last look, {path}, was damaged.", path=shown(path))]
    if remember and now != before:
        with contextlib.suppress(OSError, UnicodeEncodeError):  # a failure to save must not cost the user the report
            atomic.write_private(path, msgspec.json.encode(now), durable=False)
    return changes


class _Version(Struct):
    format: int = FORMAT


def _changes(before: OverviewRecord, now: OverviewRecord) -> list[str]:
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
    changes = [tr(message, names=first_few(names)) for message, names in groups.items() if names]
    if now.tokens != before.tokens:
        changes.append(tr("Tokens a conversation: {old:,} before, {new:,} now.", old=before.tokens, new=now.tokens))
    return changes


def first_few(names: list[str], most: int = 8) -> str:
    """Lists the first few names, and says how many more there are."""
    return ", ".join(names[:most]) + (tr(" and {n:,} more", n=len(names) - most) if len(names) > most else "")
