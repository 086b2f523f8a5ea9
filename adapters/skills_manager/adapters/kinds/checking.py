"""Checks the settings of a subagent, server or hook as its pack is read, while their lines are still known."""

from __future__ import annotations

import json

from skills_manager.adapters import pack_source, yaml_read
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.kinds import field_types, hook, server, settings, subagent
from skills_manager.adapters.kinds.secret_values import Caution, Hider
from skills_manager.adapters.kinds.subagent_limits import LIMITS, ToolList
from skills_manager.adapters.pack import HOOK, SERVER, SUBAGENT, Pack
from skills_manager.base.language import tr
from skills_manager.base.text import digest

_MODULES = {SUBAGENT: subagent, SERVER: server, HOOK: hook}


def check(pack: Pack, skill_yaml: str, path: str) -> None:
    module, fields = _MODULES[pack.kind], Fields(yaml_read.load(skill_yaml, path), path)
    settings.refuse_unknown(fields, (*module.KEYS, *pack_source.KEYS))
    field_types.check(module.read(fields), fields)
    for name in fields.texts("tools") if pack.kind == SUBAGENT else ():
        if any(limits.read({"tools": [name]}) for limits in LIMITS.values() if isinstance(limits, ToolList)):
            message = tr("`tools` names the AI tools that get a pack, and '{name}' is none.", name=name)
            raise fields.problem("tools", message, tr("Write it like `{example}`.", example="allow: [read, search]"))
    for key in pack.settings:
        hider = Hider(pack.id, Caution.SURE)
        hider.anywhere(settings.typed(pack.settings[key]))
        for name in hider.found:
            message = tr("`{key}` holds what looks like a secret, and a pack is copied and shared.", key=key)
            raise fields.problem(
                key, message, tr("Write `{text}` in its place, and set that variable.", text=f"${{{name}}}")
            )


def what_acts(pack: Pack) -> str:
    """A digest of all in the pack that can act on the machine, its files included. '' if nothing can."""
    acting = settings.typed(pack.settings)
    if pack.kind == SUBAGENT:
        acting = subagent.read(settings.as_fields(pack.settings)).acting_fields
    files = [(file.path, file.text_digest) for file in pack.files]
    return digest(repr((acting, files)).encode())[:32] if acting else ""


def acting_lines(pack: Pack) -> list[str]:
    """What `what_acts` covers, to be read: each command line or address."""
    fields = settings.as_fields(pack.settings)
    if pack.kind == HOOK:
        return [f"{one.event}: {one.command}" for one in hook.read(fields)]
    if pack.kind == SUBAGENT:
        return [
            f"{key}: {json.dumps(value, ensure_ascii=False)}"
            for key, value in subagent.read(fields).acting_fields.items()
        ]
    found = server.read(fields)
    launch = found.launch
    given = [f"{name}={value}" for name, value in launch.get("env", {}).items()]
    sent = [f"({name}: {value})" for name, value in launch.get("headers", {}).items()]
    others = {key: value for key, value in (("cwd", launch.get("cwd")), ("for_tool", found.for_tool)) if value}
    words = [*given, launch.get("command") or launch["url"], *launch.get("args", ()), *sent]
    return [" ".join([*words, json.dumps(others, ensure_ascii=False)] if others else words)]
