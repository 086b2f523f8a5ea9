"""An MCP server's settings say what it runs, or where it connects."""

from __future__ import annotations

import json

from skills_manager.adapters import pack_source
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.kinds import field_types, server, settings
from skills_manager.adapters.kinds.server import Server
from skills_manager.adapters.pack import Pack


def server_of(pack: Pack) -> Server:
    return server.read(settings.as_fields(pack.settings))


def check_settings(fields: Fields) -> None:
    settings.refuse_unknown(fields, (*server.KEYS, *pack_source.KEYS))
    field_types.check_server(fields, is_remote="url" in server.read(fields).launch)


def acting_lines(pack: Pack) -> list[str]:
    found = server_of(pack)
    launch = found.launch
    given = [f"{name}={value}" for name, value in launch.get("env", {}).items()]
    sent = [f"({name}: {value})" for name, value in launch.get("headers", {}).items()]
    others = {key: value for key, value in (("cwd", launch.get("cwd")), ("for_tool", found.for_tool)) if value}
    words = [*given, launch.get("command") or launch["url"], *launch.get("args", ()), *sent]
    return [" ".join([*words, json.dumps(others, ensure_ascii=False)] if others else words)]
