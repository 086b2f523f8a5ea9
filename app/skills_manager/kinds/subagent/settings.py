"""A subagent acts only through a tool's own fields, such as its hooks and servers."""

from __future__ import annotations

from skills_manager.adapters import pack_source
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.kinds import checking, field_types, settings, subagent
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.kinds.subagent import Subagent
from skills_manager.adapters.kinds.subagent_limits import LIMITS, ToolList
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.secret_patterns import HOOKS_AND_SERVERS
from skills_manager.base.language import tr


def subagent_of(pack: Pack) -> Subagent:
    return subagent.read(settings.as_fields(pack.settings))


def check_settings(fields: Fields) -> None:
    settings.refuse_unknown(fields, (*subagent.KEYS, *pack_source.KEYS))
    subagent.read(fields)
    field_types.check_subagent(fields)
    for name in fields.texts("tools"):
        if any(limits.read({"tools": [name]}) for limits in LIMITS.values() if isinstance(limits, ToolList)):
            message = tr("`tools` names the AI tools that get a pack, and '{name}' is none.", name=name)
            raise fields.problem("tools", message, tr("Write it like `{example}`.", example="allow: [read, search]"))


def what_acts(pack: Pack, *, is_a_command: bool = False) -> str:
    return checking.digest_with_files(subagent_of(pack).acting_fields, pack)


def acting_lines(pack: Pack) -> list[str]:
    return checking.as_lines(subagent_of(pack).acting_fields)


def may_hold_a_secret(values: Settings) -> bool:
    for_tool = subagent.read(settings.as_fields(values)).for_tool
    return any(key in HOOKS_AND_SERVERS for fields in for_tool.values() for key in fields)
