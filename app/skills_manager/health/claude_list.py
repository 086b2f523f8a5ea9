"""How Claude Code fits its list of skills and commands into its limit. `conformance/test_health.py` checks it."""

from __future__ import annotations

import re
import time
import unicodedata
from typing import NamedTuple

from skills_manager.base.paths import join
from skills_manager.health.fitted_list import Fitted, Shown
from skills_manager.health.inventory import ContextItem, Inventory
from skills_manager.health.tool_settings import CLAUDE, json_object, mapping, positive, variable

# The width of each line that Claude Code 2.1.358 adds itself. Its skills always keep their descriptions.
_OWN_SKILLS = {
    "dataviz": 1447, "update-config": 707, "keybindings-help": 248, "code-review": 1075, "simplify": 188,
    "fewer-permission-prompts": 191, "loop": 344, "claude-api": 1184, "workflow-authoring": 252, "run": 368,
    "plugin-authoring": 275,
}  # fmt: skip
_OWN_COMMANDS = {"init": 67, "security-review": 90}
_WINDOW, _LONG_WINDOW, _FRACTION = 200_000, 1_000_000, 0.01
_OLDER_MODEL = re.compile(r"claude-3|(?:opus|sonnet|haiku)-4(?!-[7-9]\b)")
"""Up to 4.6. These have the short window unless `[1m]` is added, and longer tokens."""
_WEEK = 7 * 24 * 3600


class _Line(NamedTuple):
    name: str
    whole: int
    least: int
    """Its width without the description."""


def fit(inventory: Inventory) -> Fitted:
    """Every name stays. Descriptions are given out, most used first, to each skill whose description still fits."""
    entries = sorted(filter(lambda entry: entry.text, (*inventory.entries[CLAUDE], *inventory.commands)), key=_place)
    lines = [_Line(entry.name, _width(entry.text), _width(entry.bare)) for entry in entries]
    lines += _own_lines(inventory, {entry.name for entry in entries})
    line_breaks = max(0, len(lines) - 1)
    used, (limit, rule) = sum(line.whole for line in lines) + line_breaks, _limit(inventory)
    dropped = set()
    if used > limit:
        room, scores = limit - line_breaks - sum(line.least for line in lines), _scores(inventory)
        for line in sorted(lines, key=lambda line: -scores.get(line.name, 0)):
            if line.whole - line.least <= room:
                room -= line.whole - line.least
            else:
                dropped.add(line.name)
    shown = [Shown(one, one.bare, 0) if one.name in dropped else Shown.whole(one) for one in entries]
    return Fitted(used, limit, "characters", rule, shown)


def _place(entry: ContextItem) -> tuple[int, str]:
    """The user's skills, the project's, all commands, then plugins' commands and plugins' skills as they were found."""
    if entry.layer == "plugin":
        return 3 if entry.form == "command" else 4, ""
    return 2 if entry.form == "command" else 0 if entry.layer == "user" else 1, entry.name.lower()


def _width(line: str) -> int:
    """Claude Code measures in a terminal's columns, where a Chinese character takes two."""
    line = line.removesuffix("\n")
    if line.isascii():
        return len(line)
    return sum(2 if unicodedata.east_asian_width(one) in "WF" else unicodedata.category(one) != "Mn" for one in line)


def _own_lines(inventory: Inventory, replaced: set[str]) -> list[_Line]:
    overrides, lines = mapping(inventory.claude.get("skillOverrides")), []
    for name, whole in (_OWN_SKILLS | _OWN_COMMANDS).items():
        bare = len(f"- {name}")
        if overrides.get(name) == "name-only":
            lines.append(_Line(name, bare, bare))
        elif name not in replaced and overrides.get(name) not in ("off", "user-invocable-only"):
            lines.append(_Line(name, whole, whole if name in _OWN_SKILLS else bare))
    return lines


def _limit(inventory: Inventory) -> tuple[int, str]:
    settings = inventory.claude
    each = f"; at most {inventory.listings.claude_cap:,} characters a description. Its own skills count too."
    if fixed := int(positive(variable(settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET"))):
        return fixed, f"Set by SLASH_COMMAND_TOOL_CHAR_BUDGET{each}"
    model = (variable(settings, "ANTHROPIC_MODEL") or str(settings.get("model"))).lower()
    is_older = bool(_OLDER_MODEL.search(model))
    is_kept_short = variable(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT").lower() in ("1", "true", "yes", "on")
    window = _WINDOW if is_kept_short or (is_older and "[1m]" not in model) else _LONG_WINDOW
    a_token, fraction = 4 if is_older else 3, positive(settings.get("skillListingBudgetFraction"))
    share = f"{(fraction or _FRACTION) * 100:g}%" + (" (skillListingBudgetFraction)" if fraction else "")
    limit = max(1, int(window * a_token * (fraction or _FRACTION)))
    return limit, f"{share} of a window of {window:,} tokens, at {a_token} characters a token{each}"


def _scores(inventory: Inventory) -> dict[str, float]:
    """From Claude Code's own count of uses, whose weight halves each week, down to a tenth."""
    installed, scores = inventory.installed, {}
    place = installed.toolbox.native_places(CLAUDE, user=True).mcp  # the same file holds its servers
    state = json_object(installed.text(join(installed.toolbox.home, place.path))) if place else {}
    for name, use in mapping(state.get("skillUsage")).items():
        weeks = max(0, time.time() - positive(mapping(use).get("lastUsedAt"), most=1e15) / 1000) / _WEEK
        scores[name] = positive(mapping(use).get("usageCount")) * max(0.5**weeks, 0.1)
    return scores
