"""Reads the settings of Claude Code and Codex that change what they list. An unreadable one counts as absent."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple

from skills_manager.base.text import clean
from skills_manager.health.installed import Installed

CLAUDE, CODEX = "claude-code", "codex"
_HOMES = {CLAUDE: "~/.claude", CODEX: "~/.codex", "gemini-cli": "~/.gemini"}


def home_of(installed: Installed, tool: str) -> str:
    """The settings folder of Claude Code, Codex or Gemini CLI. It is '' if the user's description of it is broken."""
    row = installed.toolbox.tools.get(tool)
    return installed.toolbox.expand(row, _HOMES[tool]) if row else ""


def mapping(value: object) -> dict[str, Any]:
    """`value` if it is a mapping, else an empty one. Other programs' files may hold anything."""
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    """`value` as a list: None gives an empty one, and any other single value a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def json_object(text: str) -> dict[str, Any]:
    try:
        return mapping(json.loads(clean(text)))
    except (ValueError, RecursionError):
        return {}


def claude(installed: Installed) -> dict[str, Any]:
    """Merges Claude Code's user, project and local settings. The later file wins, key by key within a mapping."""
    paths = [f"{home}/settings.json"] if (home := home_of(installed, CLAUDE)) else []
    if installed.project:
        paths += [f"{installed.project}/.claude/{name}" for name in ("settings.json", "settings.local.json")]
    merged: dict[str, Any] = {}
    for path in paths:
        for key, value in json_object(installed.text(path)).items():
            merged[key] = mapping(merged.get(key)) | value if isinstance(value, dict) else value
    return merged


def variable(settings: dict[str, Any], name: str) -> str:
    """An environment variable as Claude Code sees it: from the `env` in its settings, else from our environment."""
    return str(mapping(settings.get("env")).get(name) or os.environ.get(name, ""))


def positive(value: object, most: float = 1e12) -> float:
    """`value` as a positive number, or 0 if it is no usable one."""
    try:
        number = float(str(value))
    except ValueError:
        return 0
    return number if 0 < number < most else 0


class Codex(NamedTuple):
    """The settings in Codex's `config.toml` that matter to the reports."""

    descriptions: bool = False
    """Whether `omit_skill_descriptions` is switched off."""
    max_doc_bytes: int = 32768
    model: str = ""
    window: int = 0
    """`model_context_window`, or 0 for the model's own."""
    max_list_tokens: int = 0
    own_skills: bool = True


def codex(installed: Installed) -> Codex:
    text = installed.text(f"{home}/config.toml") if (home := home_of(installed, CODEX)) else ""
    if not any(word in text for word in ("skill", "project_doc", "model")):  # spares importing the parser
        return Codex()
    import tomllib

    try:
        values = tomllib.loads(clean(text))
    except (ValueError, RecursionError):
        return Codex()
    skills = mapping(values.get("skills"))
    return Codex(
        mapping(values.get("features")).get("omit_skill_descriptions") is False,
        int(positive(values.get("project_doc_max_bytes"))) or Codex().max_doc_bytes,
        str(values.get("model", "")),
        int(positive(values.get("model_context_window"))),
        int(positive(skills.get("max_context_tokens"))),
        mapping(skills.get("bundled")).get("enabled") is not False,
    )
