"""A subagent, as its pack describes it. `instructions.md` is its prompt."""

from __future__ import annotations

from msgspec import Struct

from skills_manager.adapters.fields import Fields, key_name, word
from skills_manager.adapters.kinds import settings, subagent_keys, subagent_limits
from skills_manager.adapters.kinds.settings import FOR_TOOL, UNRESTRICTED_IN, Settings
from skills_manager.adapters.kinds.subagent_limits import ABILITIES, MCP, Allow
from skills_manager.adapters.secret_patterns import HOOKS_AND_SERVERS
from skills_manager.base.language import tr
from skills_manager.base.problem import closest

USUAL_FORM = "claude-code"
"""The one that plugins have, and that most people know."""
# People know these from Claude Code's files, so they may stand at the top too. They still go to it alone.
_CLAUDES = ("model", "permissionMode", "maxTurns", "skills", "mcpServers", "hooks", "color", "disallowedTools")
KEYS = ("allow", FOR_TOOL, UNRESTRICTED_IN, *map(key_name, _CLAUDES))
_ACTING = (*HOOKS_AND_SERVERS, "permissionMode", "sandbox_mode", "approval_policy")


class Subagent(Struct, frozen=True):
    allow: Allow = None
    for_tool: dict[str, Settings] = {}
    unrestricted_in: tuple[str, ...] = ()

    @property
    def acting_fields(self) -> Settings:
        """Those that run something, or that ask the user less often."""
        fields = ((f"{tool} {key}", own[key]) for tool, own in self.for_tool.items() for key in _ACTING if key in own)
        return {key: value for key, value in fields if value not in ("plan", "default", "read-only")}

    def limits_outside(self, form: str) -> list[str]:
        """Names the limits in another tool's own words that are no part of `allow`. Only that tool enforces them."""
        return [name for tool, own in self.for_tool.items() if tool != form for name in limits_not_carried(own, tool)]

    def as_settings(self) -> Settings:
        others = {FOR_TOOL: self.for_tool, UNRESTRICTED_IN: list(self.unrestricted_in)}
        limit = {} if self.allow is None else {"allow": list(self.allow)}
        return limit | {key: value for key, value in others.items() if value}


def limits_not_carried(own: Settings, form: str) -> list[str]:
    limits = subagent_limits.LIMITS.get(form)
    return limits.not_carried(subagent_keys.possible_limits(own, form)) if limits else []


def read(fields: Fields) -> Subagent:
    for_tool = settings.own_fields(fields)
    at_the_top = {key: settings.typed(fields.raw(key_name(key))) for key in _CLAUDES if fields.raw(key_name(key))}
    if at_the_top:
        for_tool[USUAL_FORM] = at_the_top | for_tool.get(USUAL_FORM, {})
    typed = settings.limit(fields, "allow")
    allow = None if typed is None else subagent_limits.in_order(_ability(fields, name) for name in typed)
    if typed is None:  # a limit in one tool's own words holds for the others too
        limits = (
            subagent_limits.LIMITS[tool].read(own) for tool, own in for_tool.items() if tool in subagent_limits.LIMITS
        )
        allow = next((found for found in limits if found is not None), None)
    return Subagent(allow, for_tool, settings.unrestricted_in(fields))


def _ability(fields: Fields, name: str) -> str:
    if word(name).startswith(MCP) and name[len(MCP) :].strip():
        return MCP + name[len(MCP) :].strip()
    if word(name) not in ABILITIES:
        message = tr("`{key}` can't be '{value}'.{hint}", key="allow", value=name, hint=closest(word(name), ABILITIES))
        raise fields.problem(
            "allow", message, tr("Use one of: {choices}.", choices=", ".join([*ABILITIES, "mcp:SERVER"]))
        )
    return word(name)
