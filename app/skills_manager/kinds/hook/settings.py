"""A hook pack's settings are its commands, by event."""

from __future__ import annotations

from skills_manager.adapters import pack_source
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.kinds import field_types, hook, settings
from skills_manager.adapters.kinds.hook import Hook
from skills_manager.adapters.pack import Pack


def hooks_of(pack: Pack) -> list[Hook]:
    return hook.read(settings.as_fields(pack.settings))


def check_settings(fields: Fields) -> None:
    settings.refuse_unknown(fields, (*hook.KEYS, *pack_source.KEYS))
    for found in hook.read(fields):
        field_types.check_hook(fields, found.further)


def acting_lines(pack: Pack) -> list[str]:
    return [f"{found.event}: {found.command}" for found in hooks_of(pack)]
