import contextlib
import os
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp.client.stdio import stdio_client

from mcp import Client, StdioServerParameters, types
from world import SKM, read, write


class Connection:
    """The SDK's client on a real `skm mcp`, with its calls made blocking."""

    def __init__(self, portal, client, log, heard):
        self.portal, self.client, self.log, self.heard = portal, client, log, heard

    def do(self, method, *arguments, **options):
        method = getattr(self.client, method) if isinstance(method, str) else method
        return self.portal.call(partial(method, *arguments, **options))

    def tools(self):
        return {tool.name: tool for tool in self.do("list_tools").tools}

    def call(self, tool, args=None, *, error=False, **inputs):
        result = self.do("call_tool", tool, inputs if args is None else {"args": args, **inputs})
        assert result.is_error == error, result.content
        return result.content[0].text

    @property
    def stderr(self):
        return read(self.log)


@pytest.fixture
def connect(world):
    with contextlib.ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())

        def start(*options, mode="auto", name="some-client", **variables):
            log, heard = world.base / "stderr.log", []

            async def hear(message):
                heard.append(getattr(message, "method", message))

            server = StdioServerParameters(
                command=SKM[0], args=[*SKM[1:], "mcp", *options], env=os.environ | variables, cwd=world.project
            )
            transport = stdio_client(server, stack.enter_context(log.open("a", encoding="utf-8")))
            info = types.Implementation(name=name, version="1")
            client = Client(
                transport, client_info=info, mode=mode, message_handler=hear, cache=None, read_timeout_seconds=30
            )
            return Connection(portal, stack.enter_context(portal.wrap_async_context_manager(client)), log, heard)

        yield start


@pytest.fixture
def skill(world):
    """Writes a skill where skill2mcp looks for it."""

    def make(name, body, header="description: A skill."):
        return write(world.project / ".claude/skills" / name / "SKILL.md", f"---\n{header}\n---\n{body}\n").parent

    return make
