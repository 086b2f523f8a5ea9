"""What doctor says of a variable or a program that a pack needs, and this machine lacks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from skills_manager.base.language import tr
from skills_manager.health.doctor import Finding
from skills_manager.library.catalog import Stored


def unset(stored: Stored, needed: Iterable[str], given: Iterable[str]) -> Iterator[Finding]:
    for name in needed:
        if name not in given and not os.environ.get(name):
            message = tr("'{id}' needs the variable {name}, which is not set.", id=stored.info.id, name=name)
            yield Finding(
                "", "variable", message, tr("Set it where your tools start, and restart them."), stored.folder
            )


def no_program(stored: Stored, program: str) -> Finding:
    if os.path.dirname(program):
        message = tr("'{id}' runs `{program}`, which is not there.", id=stored.info.id, program=program)
    else:
        message = tr("'{id}' runs `{program}`, which is not on the PATH.", id=stored.info.id, program=program)
    return Finding("", "program", message, tr("Install it, or correct the command."), stored.folder)
