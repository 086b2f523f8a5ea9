"""What it costs a tool to load what it loads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from skills_manager.loading import budgets
from skills_manager.loading.loaded import Loaded
from skills_manager.loading.loads import Loader


class Parts(NamedTuple):
    """In tokens, as the tool sends them: after it has cut its list to fit."""

    skills: int
    commands: int
    instructions: int
    """The user's own instruction files and always-on rules, with what they import."""
    rules: int
    """The rule text that we write."""
    subagents: int
    servers: int = 0
    """The MCP servers that have been tested."""
    our_server: int = 0


def starting_tokens(loader: Loader, tool: str) -> Parts:
    """What each conversation starts with. Servers are left at 0, since no file says what they send."""
    listing, prompt = budgets.listing(loader, tool), loader.prompt(tool)
    instructions = total_tokens(loader, loader.instructions(tool))
    subagents = total_tokens(loader, loader.subagents(tool))
    return Parts(
        listing.skill_tokens,
        listing.command_tokens,
        instructions + prompt.around_instructions if instructions else 0,
        total_tokens(loader, loader.rules(tool)),
        subagents + prompt.around_subagents if subagents else 0,
    )


def tokens_of(loader: Loader, loaded: Loaded) -> int:
    """What one thing adds to each conversation, before the tool cuts its list."""
    return loader.memo.tokens(loaded.text) if loaded.is_on and loaded.always else 0


def total_tokens(loader: Loader, things: Iterable[Loaded]) -> int:
    return sum(tokens_of(loader, loaded) for loaded in things)
