"""The `skm` command, and the one boundary where errors become exit codes."""

from __future__ import annotations

import gc
import io
import sys
from typing import Any

import click

from skills_manager.cli import (
    activity,
    adding,
    authoring,
    compress,
    computer,
    discovering,
    gates,
    health,
    library,
    limit_tools,
    routing,
    serving,
    setting_up,
    sharing,
    switches,
    syncing,
    tools,
)
from skills_manager.cli.console import warn
from skills_manager.hub.sync import recovery
from skills_manager.hub.types import Problem, UsageProblem

_SECTIONS: dict[str, tuple[click.Command, ...]] = {
    "Start": setting_up.COMMANDS,
    "Library": library.COMMANDS + authoring.COMMANDS,
    "What is on": switches.COMMANDS,
    "Tools": tools.COMMANDS + limit_tools.COMMANDS,
    "Sync": syncing.COMMANDS + activity.COMMANDS,
    "Routing": routing.COMMANDS + serving.COMMANDS,
    "Discover": discovering.COMMANDS + adding.COMMANDS,
    "Teams and machines": sharing.COMMANDS,
    "Health": health.COMMANDS + compress.COMMANDS + gates.COMMANDS,
    "This computer": computer.COMMANDS,
}


class _Skm(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        was_interrupted = False
        try:
            return super().invoke(ctx)
        except Problem as problem:
            warn(problem)
            ctx.exit(2 if isinstance(problem, UsageProblem) else 1)
        except KeyboardInterrupt:
            was_interrupted = True
            raise
        finally:
            # Nobody reads what the MCP server prints.
            for notice in recovery.news(keep=was_interrupted or ctx.invoked_subcommand == "mcp"):
                warn(notice)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(command.name or "", command.get_short_help_str(66)) for command in commands])


@click.group(cls=_Skm, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="skills-manager", prog_name="skm")
def skm() -> None:
    """Write a skill once, switch it on per project, and keep it in sync in every AI coding tool.

    Exit codes: 0 done, 1 something needs attention, 2 wrong usage.
    """
    if click.get_current_context().invoked_subcommand not in ("stop", "resume"):
        recovery.finish_the_stop()


for _commands in _SECTIONS.values():
    for _command in _commands:
        skm.add_command(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A sync makes many small objects and next to no cycles; collecting at the default pace costs a tenth of its time.
    gc.set_threshold(100_000)
    skm(prog_name="skm")
