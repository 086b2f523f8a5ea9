"""Our entry among a tool's hooks."""

from __future__ import annotations

import os
import re
import shlex
from typing import Any

from skills_manager.adapters.documents.addresses import EACH, Element
from skills_manager.adapters.tools import HookPlace
from skills_manager.base.paths import posix

# Any command that runs us is our entry, however the user has changed it.
_IDENTITY = r"(?:skm|skills_manager\.cli)\S* hook run\b"
_WORD = r"""(?:[^\s'"&|;<>]|'[^']*'|"[^"]*")+"""
_AS_WE_WRITE_IT = re.compile(rf"(?!\w+=){_WORD}(?: -P -m skills_manager\.cli)? hook run(?: --tool [\w-]+)?")


def address(path: str, place: HookPlace) -> Element:
    return Element(path, ("hooks", place.prompt_event, EACH, "hooks"), _IDENTITY)


def value(current: Any, place: HookPlace, tool: str, program: tuple[str, ...]) -> dict[str, Any]:
    """Our hook entry. Only the command is replaced, so a timeout that the user changed stays."""
    words = [*map(posix, program), "hook", "run", "--tool", tool]
    command = " ".join(f'"{word}"' if " " in word else word for word in words) if os.name == "nt" else shlex.join(words)
    if isinstance(current, dict):
        return current | {"command": command}
    return {"type": "command", "command": command, "timeout": place.timeout}


def is_ours(entry: dict[str, Any]) -> bool:
    return bool(re.search(_IDENTITY, str(entry.get("command"))))


def is_unedited(current: Any) -> bool:
    return isinstance(current, dict) and bool(_AS_WE_WRITE_IT.fullmatch(str(current.get("command"))))
