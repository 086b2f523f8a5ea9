"""What all handlers share: calling the blocking hub, and paging."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import anyio.to_thread

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from skills_manager.hub.routing.mcp import clients
from skills_manager.hub.types import Problem, UsageProblem

_T = TypeVar("_T")
PAGE = 500
Context = ServerRequestContext[Any, Any]


def tool_of(context: Context) -> str:
    client = context.session.client_params
    return clients.tool_of(client.client_info.name) if client else ""


async def ask(work: Callable[[], _T]) -> _T:
    """Runs a blocking hub call in a thread, and turns a Problem into an MCP error."""
    try:
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
    except Problem as problem:
        code = types.INVALID_PARAMS if isinstance(problem, UsageProblem) else types.INTERNAL_ERROR
        raise MCPError(code, str(problem)) from None


class Jobs:
    """Requests that may run commands. Those end when the request is cancelled, or the server closes."""

    def __init__(self) -> None:
        self._running: dict[threading.Event, threading.Event] = {}

    async def ask(self, work: Callable[[threading.Event], _T]) -> _T:
        cancel, done = threading.Event(), threading.Event()

        def tracked() -> _T:
            self._running[cancel] = done
            try:
                return work(cancel)
            finally:
                del self._running[cancel]
                done.set()

        try:
            return await ask(tracked)
        finally:
            cancel.set()

    def close(self) -> None:
        running = self._running.copy()
        for cancel in running:
            cancel.set()
        for done in running.values():
            done.wait(2)


def page(names: Sequence[str], params: types.PaginatedRequestParams | None) -> tuple[list[str], str | None]:
    """One page of names, and the next cursor.

    The cursor is the last name given, so it stays valid when packs come and go.
    """
    after = params.cursor if params and params.cursor else ""
    rest = sorted(name for name in names if name > after)
    return rest[:PAGE], rest[PAGE - 1] if len(rest) > PAGE else None
