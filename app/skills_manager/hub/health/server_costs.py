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


class KnownCosts:
    """Read at once, so that it can be used after the lock is given back."""

    def __init__(self, state: State) -> None:
        self._by_key = state.get_all(_MEASURED)

    def of(self, stored: Stored) -> ServerTest | None:
        return self._by_key.get(stored.key, {}).get(stored.info.content)
