"""The kind `skill`: a skill folder for each tool, and a rule in each tool's own dialect."""

from __future__ import annotations

from collections.abc import Iterator

from skills_manager.adapters.pack import PackInfo
from skills_manager.delivery.kind import Edit, Job, Outputs, Search
from skills_manager.delivery.skill_outputs import SkillOutputs
from skills_manager.library.catalog import Stored
from skills_manager.library.found import Found
from skills_manager.library.pack_files import PackFile


def find(search: Search) -> Iterator[Found]:
    return iter(())


def read(stored: Stored) -> PackInfo:
    """A skill has only the fields that all packs have, which the library has checked."""
    return stored.info


def wanted(job: Job) -> Outputs:
    return SkillOutputs(job).outputs()


def adopt(edit: Edit) -> dict[str, PackFile | None]:
    from skills_manager.delivery import claimed_edits, skill_edits  # not needed for a sync

    claim = claimed_edits.claim_of(edit)
    return claimed_edits.adopt(edit, claim) if claim else skill_edits.adopt(edit)
