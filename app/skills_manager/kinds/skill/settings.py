"""A skill acts through the shell commands that a tool runs as it loads a command."""

from __future__ import annotations

from skills_manager.adapters import placeholders
from skills_manager.adapters.pack import MANUAL, Pack
from skills_manager.base.text import digest


def what_acts(pack: Pack, *, is_a_command: bool = False) -> str:
    """Only a skill that came as a command, or that is manual, is looked at."""
    lines = acting_lines(pack) if is_a_command or pack.load == MANUAL or pack.from_elsewhere else []
    return digest(repr((lines, [file.text_digest for file in pack.files])).encode())[:32] if lines else ""


def acting_lines(pack: Pack) -> list[str]:
    return placeholders.shell_lines(pack.instructions)
