"""What a kind says of its settings in `skill.yaml`: whether they are sound, and what in them acts."""

from __future__ import annotations

import json

from skills_manager.adapters import yaml_read
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.kind import asked_of_the_kind, kind_named
from skills_manager.adapters.kinds import settings
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.pack import Pack
from skills_manager.base.language import tr
from skills_manager.base.text import digest


def check(pack: Pack, skill_yaml: str, path: str) -> None:
    """Runs as the pack is read, while the lines of its settings are still known."""
    from skills_manager.adapters.kinds.secret_values import Caution, Hider  # a skill has no settings to check

    fields = Fields(yaml_read.load(skill_yaml, path), path)
    check_settings(pack.kind, fields)
    for key in pack.settings:
        hider = Hider(pack.id, Caution.SURE)
        hider.anywhere(settings.typed(pack.settings[key]))
        for name in hider.found:
            message = tr("`{key}` holds what looks like a secret, and a pack is copied and shared.", key=key)
            raise fields.problem(
                key, message, tr("Write `{text}` in its place, and set that variable.", text=f"${{{name}}}")
            )


@asked_of_the_kind("settings")
def check_settings(kind: str, fields: Fields) -> None:
    """Raises a Problem if the kind can't use them. Such a pack is broken: it is reported, and its output stays."""


@asked_of_the_kind("settings")
def what_acts(kind: str, pack: Pack, *, is_a_command: bool = False) -> str:
    """A digest of all in the pack that can act on the machine; '' if nothing can. By default, every setting can."""
    return digest_with_files(settings.typed(pack.settings), pack)


@asked_of_the_kind("settings")
def acting_lines(kind: str, pack: Pack) -> list[str]:
    """What `what_acts` covers, to be read before an approval."""
    return as_lines(settings.typed(pack.settings))


@asked_of_the_kind("settings")
def may_hold_a_secret(kind: str, values: Settings) -> bool:
    """Whether these settings have a command line or an address, in which no pattern finds every secret."""
    return kind_named(kind).runs


def digest_with_files(acting: Settings, pack: Pack) -> str:
    files = [(file.path, file.text_digest) for file in pack.files]
    return digest(repr((acting, files)).encode())[:32] if acting else ""


def as_lines(values: Settings) -> list[str]:
    return [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
