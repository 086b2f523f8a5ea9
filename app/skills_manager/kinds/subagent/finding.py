"""The user's own subagents: a file for each, in a tool's folder."""

from __future__ import annotations

from collections.abc import Iterator

from skills_manager.adapters import headers
from skills_manager.adapters.tools import Places
from skills_manager.base.language import tr
from skills_manager.base.paths import read_text
from skills_manager.base.text import clean
from skills_manager.library.found import OURS, Found, NoPack
from skills_manager.library.tool_files import kind_files
from skills_manager.library.tool_files.kind_candidates import as_found


def places(of_a_tool: Places) -> tuple[str, ...]:
    return of_a_tool.subagents if of_a_tool.subagent_format else ()


def found_in(path: str, of_a_tool: Places | None) -> Iterator[Found | NoPack]:
    if not of_a_tool:
        return
    text = read_text(path) or ""
    if headers.find(clean(text)):
        yield NoPack(path, tr(OURS))
    elif pack := kind_files.subagent_in(text, path, of_a_tool.subagent_format):
        yield as_found(path, pack)
