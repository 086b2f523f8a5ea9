"""Asks one MCP server what it offers, with the SDK's client. No tool is ever called."""

from __future__ import annotations

import contextlib
import logging
import os
import re
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any, NamedTuple

import anyio
import httpx2
from mcp.client import Client
from mcp.client.sse import sse_client
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp_types import Tool

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.execution import programs
from skills_manager.execution.server_process import MAX_BYTES, ServerProcess, too_much, unwinding_on_signals

SECONDS = 60.0
"""For a whole test. `npx` and `uvx` may have to download the server first."""
MAX_TOOLS = 2000
_MAX_PAGES = 500
# Beside the SDK's few, what a launcher needs to find its packages. The user's other variables may be secrets.
_PASSED_ON = re.compile(
    r"\w+_PROXY|LANG|LC_\w+|TMP|TMPDIR|XDG_\w+|SSL_CERT_\w+|\w+_CA_(?:BUNDLE|CERTS)|DOCKER_HOST|NPM_CONFIG_REGISTRY",
    re.I,
)


class Answer(NamedTuple):
    """All of it is the server's own text, and may hold secrets and control characters."""

    tools: tuple[Tool, ...] = ()
    instructions: str = ""
    error: str = ""
    stderr: str = ""
    refused_handshake: bool = False


def ask(launch: dict[str, Any], root: str) -> Answer:
    """`launch` is a pack's `server`, with its variables filled in. A program starts in `root`, as under a tool."""
    attempt = partial(_ask_remote, launch) if "url" in launch else partial(_ask_program, launch, root)
    with _without_logging(), unwinding_on_signals():
        # The older handshake comes first: many servers exit or go silent at any other first message.
        answer = attempt("legacy")
        if answer.refused_handshake and not (newer := attempt("auto")).error:
            return newer
        return answer


@contextlib.contextmanager
def _without_logging() -> Iterator[None]:
    """The SDK logs addresses and messages as they are."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def _ask_program(launch: dict[str, Any], root: str, mode: str) -> Answer:
    inherited = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    environment = get_default_environment() | inherited | launch.get("env", {})
    cwd = os.path.join(root, os.path.expanduser(launch.get("cwd", "")))
    if not os.path.isdir(cwd):
        return Answer(error=tr("Its `cwd` is no folder: {path}", path=cwd))
    if not (program := programs.find(launch["command"], cwd, environment.get("PATH"))):
        return Answer(error=tr("The program `{program}` was not found.", program=launch["command"]))
    try:
        process = ServerProcess([program, *launch.get("args", ())], cwd, environment)
    except (OSError, ValueError) as error:
        return Answer(error=tr("The server could not be started: {why}", why=error))
    try:
        answer = _converse(process.transport(), mode)
        if answer.error and (code := process.exit_code()) is not None:
            answer = Answer(error=tr("The server ended with exit code {code} before it answered.", code=code))
    finally:
        stderr = process.end()
    return answer._replace(stderr=stderr)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, watch: _HttpWatch) -> None:
        self._stream, self._watch = stream, watch

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._watch.received += len(chunk)
            if self._watch.received > MAX_BYTES:
                raise too_much()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


class _HttpWatch:
    """Limits what a remote server sends, and notes its last status, which the SDK's errors leave out."""

    def __init__(self, headers: dict[str, str]) -> None:
        self._headers, self.received, self._status = headers, 0, 200

    def client(self, headers: Any = None, timeout: Any = None, auth: Any = None) -> httpx2.AsyncClient:
        """The SDK follows a redirect only within the server's origin, so the headers reach no other host."""
        uncompressed = self._headers | {"Accept-Encoding": "identity"}
        return httpx2.AsyncClient(headers=uncompressed, timeout=SECONDS, event_hooks={"response": [self._seen]})

    async def _seen(self, response: httpx2.Response) -> None:
        response.headers.pop("Content-Encoding", None)  # we asked for none, and unpacking would get round the limit
        response.stream = _Limited(response.stream, self)
        if response.request.method == "POST" or not self.received:
            self._status = response.status_code

    def trouble(self) -> str:
        if self.received > MAX_BYTES:
            return too_much().message
        if self._status in (401, 403):
            return tr("The server answered HTTP {status}: it wants a valid token, or a sign-in.", status=self._status)
        if 300 <= self._status < 400:
            return tr("The server redirects elsewhere. That is not followed, so that no token goes there.")
        return tr("The server answered HTTP {status}.", status=self._status) if self._status >= 400 else ""


def _ask_remote(launch: dict[str, Any], mode: str) -> Answer:
    watch = _HttpWatch(launch.get("headers", {}))

    @contextlib.asynccontextmanager
    async def streamable() -> AsyncIterator[Any]:
        async with (
            watch.client() as http,
            streamable_http_client(launch["url"], http_client=http, max_sse_event_size=MAX_BYTES) as streams,
        ):
            yield streams

    if launch.get("type") == "sse":
        events = sse_client(launch["url"], httpx_client_factory=watch.client, max_sse_event_size=MAX_BYTES)
        answer = _converse(events, mode)
    else:
        answer = _converse(streamable(), mode)
    return answer._replace(error=watch.trouble() or answer.error) if answer.error else answer


def _converse(transport: Any, mode: str) -> Answer:
    is_connected = False

    async def in_time() -> Answer:
        nonlocal is_connected
        with anyio.fail_after(SECONDS):
            async with Client(transport, mode=mode, cache=None) as client:
                is_connected = True
                tools = await _all_tools(client) if client.server_capabilities.tools is not None else ()
                return Answer(tools, client.instructions or "")

    try:
        return anyio.run(in_time)
    except Exception as error:  # whatever a server sends may raise, in any layer of the SDK
        cause = _cause(error)
        return Answer(error=_in_words(cause), refused_handshake=isinstance(cause, MCPError) and not is_connected)


async def _all_tools(client: Client) -> tuple[Tool, ...]:
    tools, cursor = dict[str, Tool](), None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if len(tools) > MAX_TOOLS:
            raise Problem(tr("The server lists more than {n:,} tools.", n=MAX_TOOLS))
        if not (cursor := page.next_cursor):
            return tuple(tools.values())
    raise Problem(tr("The server's list of tools does not end."))


def _cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = next((one for one in error.exceptions if isinstance(one, Problem)), error.exceptions[0])
    return error


def _in_words(error: BaseException) -> str:
    if isinstance(error, Problem):
        return error.message
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return tr("The server did not answer within {n:g} seconds.", n=SECONDS)
    if isinstance(error, httpx2.LocalProtocolError):  # its text quotes the header
        return tr("A header's value can't be sent. It may hold a line break.")
    if isinstance(error, httpx2.TransportError):
        return tr("The server could not be reached: {why}", why=str(error) or type(error).__name__)
    # A validation error quotes the middle of values, where a secret would no longer be recognised.
    return tr("The server failed: {why}", why=str(error).partition("\n")[0] or type(error).__name__)
