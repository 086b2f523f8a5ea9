"""How each tool treats a hook's reply, as seen with the real clients."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from skills_manager.routing.reply import utf8_bytes, utf16_units


def _nowhere(transcript: str) -> str:
    return ""


def _claude_codes_session_folder(transcript: str) -> str:
    return transcript.removesuffix(".jsonl") if transcript.endswith(".jsonl") else ""


def _geminis_temporary_folder(transcript: str) -> str:
    return transcript.rpartition("/chats/")[0]


class Client(NamedTuple):
    cap: int = 10_000
    """The size past which the model gets only a part of the reply."""
    measure: Callable[[str], int] = utf16_units
    takes_text: bool = True
    """Whether instructions reach the model unchanged, and as instructions."""
    own_folder: Callable[[str], str] = _nowhere
    """From the path of a conversation's log: a folder outside the project that the agent may read without asking."""
    memory: int = 30 * 24 * 3600
    """For how many seconds a conversation is taken to still hold what it was given."""
    dollar_names: bool = False
    """Whether the user starts a skill by typing `$name`."""

    def folders_for_copies(self, transcript: str) -> list[str]:
        folder = self.own_folder(transcript.replace(os.sep, "/")) if os.path.isabs(transcript) else ""
        return [f"{folder}/skills-manager"] if folder else []


_KNOWN = {
    "claude-code": Client(own_folder=_claude_codes_session_folder),
    "codex": Client(cap=9_500, measure=utf8_bytes, dollar_names=True),
    # No event of Gemini CLI's tells that it has compressed a conversation by itself, hence the short memory.
    "gemini-cli": Client(takes_text=False, own_folder=_geminis_temporary_folder, memory=30 * 60),
}


def client(tool: str) -> Client:
    return _KNOWN.get(tool, Client())
