"""The stdio server: tools, prompts, and change notifications."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable
from importlib import metadata
from typing import Any

import anyio

from mcp import types
from mcp.extensions.skills.server import Skills
from mcp.server import NotificationOptions, Server, apply_extensions, subscriptions
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from skills_manager.hub.routing.mcp.options import Options
from skills_manager.hub.routing.mcp.service import Service
from skills_manager.hub.types import Problem
from skills_manager.mcp import prompt_arguments
from skills_manager.mcp.files import Files
from skills_manager.mcp.requests import Context, Jobs, ask, tool_of


class _Face:
    def __init__(self, service: Service, jobs: Jobs) -> None:
        self._service, self._jobs = service, jobs
        self._bus = subscriptions.InMemorySubscriptionBus()
        self._session: ServerSession | None = None

    async def run(self) -> None:
        server, loop = self._server(), asyncio.get_running_loop()

        def changed() -> None:
            asyncio.run_coroutine_threadsafe(self._announce(), loop)

        watcher = self._service.watch(changed)
        try:
            async with stdio_server() as (reading, writing):
                notifying = NotificationOptions(prompts_changed=True, resources_changed=True, tools_changed=True)
                await server.run(reading, writing, server.create_initialization_options(notifying))
        finally:
            watcher.stop()

    def _server(self) -> Server[Any]:
        files = Files(self._service)
        server: Server[Any] = Server(
            "skills-manager",
            version=metadata.version("skills-manager"),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
            on_list_resources=files.list_resources,
            on_list_resource_templates=files.list_templates,
            on_read_resource=files.read_resource,
            on_subscriptions_listen=subscriptions.ListenHandler(self._bus),
        )
        server.add_notification_handler("notifications/initialized", types.NotificationParams, self._initialized)
        skills = Skills(list_skills=files.list_skills, get_skill=files.get_skill, read_directory=files.read_directory)
        apply_extensions(server, [skills])
        return server

    async def _initialized(self, context: Context, _: types.NotificationParams) -> None:
        self._session = context.session

    async def _announce(self) -> None:
        """Clients from protocol 2026-07-28 on subscribe. Older ones shake hands, and are told unasked."""
        await self._bus.publish(subscriptions.ToolsListChanged())
        await self._bus.publish(subscriptions.PromptsListChanged())
        await self._bus.publish(subscriptions.ResourcesListChanged())
        if self._session:
            await self._session.send_tool_list_changed()
            await self._session.send_prompt_list_changed()
            await self._session.send_resource_list_changed()

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        listed = await ask(lambda: self._service.tools(tool_of(context)))
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in listed])

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        def call(cancel: threading.Event) -> tuple[str, bool]:
            try:
                return self._service.call(params.name, params.arguments or {}, cancel, tool_of(context))
            except Problem as problem:  # as a result, the model sees it and can try again
                return str(problem), True

        text, failed = await self._jobs.ask(call)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def _list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        def listing() -> list[types.Prompt]:
            prompts = []
            for skill in self._service.catalogue(tool_of(context)).skills.values():
                try:
                    args = prompt_arguments.declared(skill.argument_hint, tool_of(context))
                    prompts.append(types.Prompt(name=skill.name, description=skill.description, arguments=args))
                except Problem as problem:
                    self._service.warn(problem)
            return prompts

        return types.ListPromptsResult(prompts=await ask(listing))

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        given = params.arguments or {}
        args = prompt_arguments.joined(given)
        text = await self._jobs.ask(lambda cancel: self._service.load(params.name, args, cancel, tool_of(context)))
        text += prompt_arguments.note_on(given)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])


def serve(options: Options, warn: Callable[[Problem], None]) -> None:
    """Serves until the client closes stdin, or ends the process."""
    jobs = Jobs()

    def end(number: int, _: object) -> None:
        # Commands run in sessions of their own, which no signal to the server reaches.
        jobs.close()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), end)
    with contextlib.closing(jobs):
        anyio.run(_Face(Service(options, warn), jobs).run)
