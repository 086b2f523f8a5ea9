"""What the test of an MCP server found, remembered for as long as its pack stays the same."""

from __future__ import annotations

from msgspec import Struct

from skills_manager.library.catalog import Stored
from skills_manager.sync.facts import Fact
from skills_manager.sync.state import State


class ServerTool(Struct, frozen=True):
    name: str
    description: str
    tokens: int
    """Of its name, its description and the schema of its arguments."""


class ServerTest(Struct, frozen=True):
    pack: str
    tools: list[ServerTool] = []
    """Those that the pack's `allow` and `deny` let through."""
    tokens: int = 0
    """Of these tools, and of the server's own instructions."""
    error: str = ""


_MEASURED: Fact[dict[str, ServerTest]] = Fact("server test", dict[str, ServerTest], {})
"""By a pack's key: its last good test, under the digest that its content had."""


def remember(state: State, stored: Stored, result: ServerTest) -> None:
    state.put(_MEASURED, {stored.info.content: result}, stored.key)


def known(state: State, stored: Stored) -> ServerTest | None:
    return state.get(_MEASURED, stored.key).get(stored.info.content)
