"""What the settings of subagents, MCP servers and hooks have in common."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import yaml

from skills_manager.adapters import yaml_read, yaml_write
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.tools import tool_id
from skills_manager.adapters.yaml_read import Plain
from skills_manager.base.language import tr
from skills_manager.base.problem import closest

FOR_TOOL = "for_tool"
"""Fields that go to one tool alone, by that tool's id."""
UNRESTRICTED_IN = "unrestricted_in"
"""The tools that may have the pack although they can't enforce its limits."""
Settings = dict[str, Any]


def as_fields(settings: Settings) -> Fields:
    """For settings that were checked when their pack was read, so that no message needs a line."""
    return Fields(yaml_read.load(yaml_write.dump(settings), ""), "")


def typed(value: Any) -> Any:
    """YAML as the types that JSON and TOML need. Only what was typed without quotes can be a number or a flag."""
    if isinstance(value, dict):
        return {str(key): typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [typed(item) for item in value]
    if isinstance(value, Plain) and (
        value.lower() in ("true", "false") or value.lstrip("-").replace(".", "", 1).isdigit()
    ):
        return yaml.safe_load(value.lower())
    return str(value) if isinstance(value, str) else value


def own_fields(fields: Fields) -> dict[str, Settings]:
    by_tool = fields.section(FOR_TOOL)
    return {tool_id(name): typed(by_tool.section(name).values) for name in by_tool.keys}


def unrestricted_in(fields: Fields) -> tuple[str, ...]:
    return tuple(map(tool_id, fields.texts(UNRESTRICTED_IN)))


def refuse_unknown(fields: Fields, known: Collection[str]) -> None:
    """A misspelt key may be a limit, so it is an error and not just advice."""
    for key in (key for key in fields.keys if key not in known):
        message = tr("There is no key `{key}` here.{hint}", key=fields.keys[key], hint=closest(key, known))
        raise fields.problem(key, message, tr("Rename it, or move it under `for_tool:` and the id of its tool."))


def limit(fields: Fields, key: str) -> tuple[str, ...] | None:
    """A list of what is allowed, or None where there is no such key."""
    if key in fields.keys and fields.raw(key) is None:
        message = tr("`{key}` is empty, which could mean all or nothing.", key=key)
        raise fields.problem(key, message, tr("List what is allowed, or take the key out."))
    return fields.texts(key) if key in fields.keys else None
