"""The kind `skill`: a skill folder for each tool, and a rule in each tool's own dialect."""

from __future__ import annotations

import os
from collections.abc import Iterator

from skills_manager.adapters.pack import PackInfo
from skills_manager.base.paths import join
from skills_manager.delivery.kind import Edit, Job, Outputs, Search
from skills_manager.delivery.skill_outputs import SkillOutputs
from skills_manager.library.catalog import Stored
from skills_manager.library.found import Found
from skills_manager.library.pack_files import PackFile

_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md")


def find(search: Search) -> Iterator[Found]:
    """Skills, and the rules and commands that become skills."""
    for path in search.named:
        yield from search.finder.at(path)
    for path in () if search.named else _tool_places(search):
        # Codex keeps its own skills in `.system`.
        yield from (found for found in search.finder.at(path) if "/.system/" not in found.source)


def _tool_places(search: Search) -> list[str]:
    toolbox = search.toolbox
    paths = [path for tool in toolbox.tools for path in toolbox.native_places(tool, user=True).all_read()]
    for tool in toolbox.tools if search.project else ():
        for path in toolbox.native_places(tool, user=False).all_read():
            # `skills/` or `CONVENTIONS.md` at the top of a project is a tool's only where that tool is used.
            if path.startswith(".") or path in _INSTRUCTION_FILES or toolbox.detected(tool):
                paths.append(join(search.project, path))
    return list(filter(os.path.exists, dict.fromkeys(paths)))


def read(stored: Stored) -> PackInfo:
    """A skill has only the fields that all packs have, which the library has checked."""
    return stored.info


def wanted(job: Job) -> Outputs:
    return SkillOutputs(job).outputs()


def adopt(edit: Edit) -> dict[str, PackFile | None]:
    from skills_manager.delivery import claimed_edits, skill_edits  # not needed for a sync

    claim = claimed_edits.claim_of(edit)
    return claimed_edits.adopt(edit, claim) if claim else skill_edits.adopt(edit)
