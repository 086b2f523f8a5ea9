"""A pack of hooks: commands that a tool runs at Claude Code's events."""

from __future__ import annotations

import re

from msgspec import Struct, structs

from skills_manager.adapters.fields import Fields, key_name
from skills_manager.adapters.kinds import settings
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.yaml_read import Mapping
from skills_manager.base.language import later, tr
from skills_manager.base.problem import closest
from skills_manager.base.text import digest

SAME_AS = "same_as"
"""Set by import: the `mark_of` the command that the pack was made from. A tool that still runs that has the hook."""
KEYS = ("hooks", SAME_AS)
WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+""")
"""One word of a command line, with its quotes."""
SHARED_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact", "SessionEnd"),
    *("SubagentStart", "SubagentStop"),
)
"""Those that every tool with Claude Code's format has."""
EVENTS = (
    *SHARED_EVENTS,
    *("PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied", "UserPromptExpansion"),
    *("Notification", "MessageDisplay", "StopFailure", "PostCompact", "Setup", "TeammateIdle", "TaskCreated"),
    *("TaskCompleted", "ConfigChange", "InstructionsLoaded", "CwdChanged", "FileChanged", "WorktreeCreate"),
    *("WorktreeRemove", "Elicitation", "ElicitationResult", "Interrupt", "PreModelSwitch", "PostModelSwitch"),
    *("DirectoryAdded", "PreSkillShellCommand"),
)
"""All that Claude Code has."""
EVENTS_OF = {"claude-code": EVENTS, "codex": (*SHARED_EVENTS, "PermissionRequest", "PostCompact", "Interrupt")}
"""For the tools that have more than the shared ones."""
SET_FOR_A_HOOK = r"CLAUDE\w*"
"""A pattern for the variables that a tool gives to each hook."""
_EVENT_NAMED = {event.lower(): event for event in EVENTS}
_FURTHER = ("async", "asyncRewake", "statusMessage", "shell", "if", "once", "onFailure", "commandWindows")
_HANDLER_KEYS = ("matcher", "command", "timeout", "type", *map(key_name, _FURTHER))


class Dialect(Struct, frozen=True):
    """What differs between the formats that a `PackHookPlace` can name."""

    knows: tuple[str, ...] = _FURTHER
    """The further fields that it gets. A hook with any other but `shell` can't be delivered."""
    sets_the_project: bool = True
    """Whether a hook gets the project's folder in a variable."""
    needs_trust: bool = False


DIALECTS = {
    "claude-code": Dialect(),
    "codex": Dialect(
        ("statusMessage", "commandWindows", "async", "onFailure"), sets_the_project=False, needs_trust=True
    ),
}


class Hook(Struct, frozen=True):
    event: str
    command: str
    matcher: str = ""
    timeout: int = 0
    """In seconds. 0 leaves it to the tool."""
    further: Settings = {}
    """Fields such as `async`, as Claude Code names them."""

    def as_handler(self) -> Settings:
        return {"command": self.command} | ({"timeout": self.timeout} if self.timeout else {}) | self.further

    def as_group(self) -> Settings:
        """As an item of its event's list in a tool's settings."""
        return ({"matcher": self.matcher} if self.matcher else {}) | {
            "hooks": [{"type": "command"} | self.as_handler()]
        }


def mark_of(command: str) -> str:
    """A digest, since the command may name a folder of this machine or hold a secret."""
    return "command " + digest(command.strip().encode())[:12]


def as_settings(hooks: list[Hook]) -> Settings:
    by_event: Settings = {}
    for hook in hooks:
        by_event.setdefault(hook.event, []).append(
            ({"matcher": hook.matcher} if hook.matcher else {}) | hook.as_handler()
        )
    return {"hooks": by_event}


def read(fields: Fields) -> list[Hook]:
    """Takes Claude Code's own nested layout too. One command under one event is one hook, so that it fires once."""
    by_event, hooks = fields.section("hooks"), dict[tuple[str, str], Hook]()
    for key, typed in by_event.keys.items():
        if not (event := _EVENT_NAMED.get(key.replace("_", ""))):
            message = tr("There is no event '{event}'.{hint}", event=typed, hint=closest(typed, EVENTS))
            raise by_event.problem(key, message, tr("Use one of: {choices}.", choices=", ".join(SHARED_EVENTS) + ", …"))
        for group in _items(by_event, key):
            for handler in _items(group, "hooks") if "hooks" in group.keys else [group]:
                hook = _hook(event, group.text("matcher"), handler)
                if earlier := hooks.get((event, hook.command)):
                    both = [earlier.matcher, hook.matcher]
                    hook = structs.replace(
                        earlier, matcher="" if {"", "*"} & {*both} else "|".join(dict.fromkeys(both))
                    )
                hooks[event, hook.command] = hook
    if not hooks:
        fix = tr("Write it like `{example}`.", example="hooks: {Stop: [{command: scripts/check.sh}]}")
        raise fields.problem("hooks", tr("The pack has no hook."), fix)
    return list(hooks.values())


def _items(fields: Fields, key: str) -> list[Fields]:
    value = fields.raw(key) or []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, Mapping) for item in items):
        fields.wrong(key, later("`{key}` must be a list of hooks."), "[{command: scripts/check.sh}]")
    return [Fields(item, fields.path, fields.first_line) for item in items]


def _hook(event: str, matcher: str, handler: Fields) -> Hook:
    handler.choice("type", ("command",))
    settings.refuse_unknown(handler, _HANDLER_KEYS)
    if not (command := handler.text("command").strip()):
        fix = tr("Write it like `{example}`.", example="command: scripts/check.sh")
        raise handler.problem(next(iter(handler.keys), ""), tr("This hook has no `command`."), fix)
    further = {key: settings.typed(handler.raw(key_name(key))) for key in _FURTHER if key_name(key) in handler.keys}
    return Hook(event, command, matcher.strip(), handler.integer("timeout", 0, minimum=0), further)
