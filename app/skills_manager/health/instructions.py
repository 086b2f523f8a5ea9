"""The text of the instruction files and rules that a tool puts at the start of every conversation."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from skills_manager.adapters import frontmatter
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean
from skills_manager.health.installed import Installed, Load
from skills_manager.health.skill_info import names_some_files
from skills_manager.health.tool_settings import CLAUDE, CODEX, Codex

# A code block comes first, so that a comment inside it is kept.
_CODE_OR_COMMENT = re.compile(r"(^```.*?(?:^```|\Z))|^ {0,3}<!--.*?(?:-->\n?|\Z)", re.M | re.S)
_CLAUDES_HEADING = "Contents of {path} ({level} instructions for all projects, or this one):\n\n"


def as_sent(tool: str, text: str) -> str:
    """Claude Code leaves out the frontmatter, and comments that start a line."""
    if tool != CLAUDE:
        return text
    with contextlib.suppress(Problem):
        text = frontmatter.split(text, "").body
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", text)


def users_own(installed: Installed, tool: str, ours: list[Load], codex: Codex) -> Iterator[str]:
    """The text of each file that is always loaded, imported ones too, without the rules that are `ours`."""
    for path, level, certain in installed.rule_files(tool, lambda path: _is_always_on(installed, tool, path)):
        text = clean(installed.text(path)) if certain else ""
        if tool == CODEX and level == "project":
            text = text.encode(errors="replace")[: codex.max_doc_bytes].decode(errors="ignore")
        is_empty = not text.strip()
        for load in ours:
            if load.path == path:
                text = text.replace(clean(load.text), "", 1)
        heading = _CLAUDES_HEADING.format(path=path, level=level) if tool == CLAUDE and not is_empty else ""
        yield heading + as_sent(tool, text).strip()


def _is_always_on(installed: Installed, tool: str, path: str) -> bool:
    """False for a rule that waits for certain files, or for the model or the user to ask for it."""
    if tool == CODEX:
        return True
    values: dict[str, Any] = {}
    with contextlib.suppress(Problem):
        document = frontmatter.split(clean(installed.text(path)), path)
        values = dict(document.fields(path).values) if document.header else {}
    if tool == CLAUDE:
        return not names_some_files(values.get("paths"))
    if "alwaysApply" in values or path.endswith(".mdc"):
        return str(values.get("alwaysApply")).lower() == "true"
    if path.endswith(".instructions.md") and not values.get("applyTo"):
        return False
    if values.get("trigger", "always_on") != "always_on" or values.get("inclusion", "always") != "always":
        return False
    return not any(names_some_files(values.get(key)) for key in ("paths", "globs", "applyTo"))
