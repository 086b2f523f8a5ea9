"""The files that a new pack of each kind starts with, and how to tell that their placeholders are still there."""

from __future__ import annotations

from skills_manager import resources
from skills_manager.adapters import yaml_write
from skills_manager.adapters.pack import HOOK, SERVER, SKILL, SUBAGENT, PackInfo
from skills_manager.adapters.pack_source import INSTRUCTIONS, NEWEST_FORMAT, SKILL_YAML
from skills_manager.library.found import File

_DESCRIPTIONS = {
    SKILL: "Use when the task calls for {title}.",
    SUBAGENT: "Use when the task calls for {title}.",
    SERVER: "The MCP server {title}.",
    HOOK: "The hook {title}.",
}
_SKILL_TEXT = "Say here, step by step, what the agent should do."
_SUBAGENT_TEXT = "Say here who this subagent is, what it does, and what it reports back."
_SERVER_COMMAND = "command: your-server-program"  # from mcp-hints.yaml
HOOK_SCRIPT = "scripts/run.sh"
_OTHER_FILES = {
    SKILL: {INSTRUCTIONS: "# {title}\n\n" + _SKILL_TEXT + "\n"},
    SUBAGENT: {INSTRUCTIONS: _SUBAGENT_TEXT + "\n"},
    SERVER: {},
    HOOK: {HOOK_SCRIPT: "#!/bin/sh\n# The event arrives as JSON on standard input. Exit with 2 to block it.\nexit 0\n"},
}


def first_files(kind: str, pack_id: str, title: str, description: str) -> list[File]:
    values: dict[str, object] = {} if kind == SKILL else {"format": NEWEST_FORMAT, "kind": kind}
    values |= {"name": title} if title != pack_id else {}
    values |= {"version": "0.1.0", "description": description or _DESCRIPTIONS[kind].format(title=title)}
    files = {SKILL_YAML: yaml_write.dump(values) + (resources.ROOT_FILES / f"{kind}-hints.yaml").read_text("utf-8")}
    files |= {name: text.format(title=title) for name, text in _OTHER_FILES[kind].items()}
    return [(name, text.encode(), 0o755 if text.startswith("#!") else 0o644) for name, text in files.items()]


def has_first_description(info: PackInfo) -> bool:
    return info.description in (_DESCRIPTIONS[SKILL].format(title=title) for title in (info.name, info.id))


def placeholder_line(text: str) -> int:
    """The number of the line that still stands in for a pack's text or its server's command, or 0."""
    placeholders = (_SKILL_TEXT, _SUBAGENT_TEXT, _SERVER_COMMAND)
    return next((number for number, line in enumerate(text.split("\n"), 1) if line.strip() in placeholders), 0)


def is_first_script(text: str) -> bool:
    return text.split() == _OTHER_FILES[HOOK][HOOK_SCRIPT].split()
