"""Advice that names an `skm` command. The command line prints it; the app has buttons, and never shows it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

_running_commands: list[None] = []


@contextlib.contextmanager
def with_command_hints() -> Iterator[None]:
    """The command line runs each command inside this."""
    _running_commands.append(None)
    try:
        yield
    finally:
        _running_commands.pop()


def command_hint(text: str, *, in_app: str = "") -> str:
    """Returns `text` on the command line, and `in_app` anywhere else.

    Only `in_app` needs a translation. Like a translated text, the result must not be stored, cached or compared.
    """
    return text if _running_commands else in_app
