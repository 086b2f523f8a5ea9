"""What a sync would change, and both sides of each conflict, as text."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from typing import NamedTuple

from skills_manager.base import atomic
from skills_manager.base.atomic import Content, Copy
from skills_manager.base.language import tr
from skills_manager.base.paths import real, within
from skills_manager.base.problem import Problem
from skills_manager.base.text import MAX_TEXT_BYTES, clean, digest, lines_of
from skills_manager.hub import history
from skills_manager.hub.sync.scope_plan import plan_scope
from skills_manager.hub.workspace import Workspace
from skills_manager.sync.conflict import Conflict


class Diff(NamedTuple):
    path: str
    old: str
    """What is on disk."""
    new: str
    """What sync would write."""
    conflict: bool = False

    def unified(self, name: str, sides: tuple[str, str] | None = None) -> str:
        old, new = sides or (tr("on disk"), tr("from the library"))
        labels = f"{name} ({tr('{side}, in conflict', side=old) if self.conflict else old})", f"{name} ({new})"
        lines = difflib.unified_diff(lines_of(self.old), lines_of(self.new), *labels)
        text = "".join(line if line.endswith("\n") else line + "\n" for line in lines)
        return text or tr("{name}: differs in its mode or line endings, or can't be compared", name=name) + "\n"


def as_text(content: Content | None) -> str:
    try:
        if isinstance(content, Copy) and os.path.getsize(content.path) > 2 * MAX_TEXT_BYTES:
            return tr("(too large to show, digest {digest})", digest=content.digest[:12]) + "\n"
        data = atomic.as_bytes(content or b"")
    except OSError as error:
        return f"({error.strerror})\n"
    if len(data) > 2 * MAX_TEXT_BYTES or b"\0" in data[:8000]:
        return tr("(binary, {size:,} bytes, digest {digest})", size=len(data), digest=digest(data)[:12]) + "\n"
    return clean(data.decode(errors="replace"))


def of_conflict(conflict: Conflict) -> Diff:
    return Diff(conflict.path, as_text(conflict.theirs), as_text(conflict.ours), conflict=True)


def of_version(name: str, number: int, scope_id: str | None = None) -> list[Diff]:
    """From a pack's newest version to an earlier one."""
    return [
        Diff(file, as_text(now), as_text(then))
        for file, (now, then) in history.differences(name, number, scope_id).items()
    ]


def pending(scope_id: str | None = None, under: str | None = None) -> tuple[list[Diff], list[Problem]]:
    with Workspace.reading() as workspace:
        problems = list(workspace.library.problems)
        return list(_pending(workspace, scope_id, real(under) if under else None, problems)), problems


def _pending(workspace: Workspace, scope_id: str | None, under: str | None, problems: list[Problem]) -> Iterator[Diff]:
    for scope in workspace.scope_ids(scope_id):
        report, planned = plan_scope(workspace, scope)
        problems += report.problems
        if not planned:
            continue
        plan = planned.plan
        problems += plan.problems
        yield from (of_conflict(one) for one in plan.conflicts if not under or within(one.path, under))
        for write in (write for batch in plan.batches() for write in batch.writes):
            step = write.step
            if not under or within(step.path, under):
                on_disk = Copy(step.path, step.before) if step.before else None
                yield Diff(step.path, as_text(on_disk), as_text(write.content))
