"""The `skm` command, and the one boundary where errors become exit codes."""

from __future__ import annotations

import gc
import io
import sys
from collections.abc import Iterable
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
from skills_manager.cli.console import show_progress, warn
from skills_manager.hub.sync import recovery
from skills_manager.hub.types import Problem, UsageProblem, progress

# The commands of a day's work, in the order in which a newcomer needs them.
_EVERYDAY = ("setup", "list", "search", "add", "new", "edit", "enable", "disable", "sync", "status", "health", "undo")
_EXAMPLE = (
    ("skm setup", "Once: bring in what your tools have."),
    ("skm new my-style", "Make a pack."),
    ("skm edit my-style", "Write what it says."),
    ("skm enable my-style --user", "Switch it on everywhere."),
    ("skm sync", "Give it to every tool."),
)
_SECTIONS: dict[str, tuple[click.Command, ...]] = {
    "Start": setting_up.COMMANDS,
    "Library": library.COMMANDS + authoring.COMMANDS,
    "What is on": switches.COMMANDS,
    "Tools": tools.COMMANDS + limit_tools.COMMANDS,
    "Sync": syncing.COMMANDS + activity.COMMANDS,
    "When packs load": routing.COMMANDS + serving.COMMANDS,
    "Discover": discovering.COMMANDS + adding.COMMANDS,
    "Teams and machines": sharing.COMMANDS,
    "Health": health.COMMANDS + compress.COMMANDS + gates.COMMANDS,
    "This computer": computer.COMMANDS,
}


class _Skm(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["lists_all_commands"] = "all" in args  # as in `skm --help all`
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        was_interrupted = False
        try:
            with progress.shown_by(show_progress if sys.stderr.isatty() else None):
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
        if ctx.meta.get("lists_all_commands"):
            for title, commands in _SECTIONS.items():
                _write_commands(formatter, title, commands)
            formatter.write_paragraph()
            formatter.write_text("Exit codes: 0 done, 1 something needs attention, 2 wrong usage.")
            return
        _write_commands(formatter, "Everyday commands", [self.commands[name] for name in _EVERYDAY])
        with formatter.section("Example"):
            formatter.write_dl(_EXAMPLE)
        with formatter.section("More"):
            every_command = ("skm --help all", f"All {len(self.commands)} commands, by group.")
            formatter.write_dl([every_command, ("skm COMMAND --help", "What one does, and its options.")])


def _write_commands(formatter: click.HelpFormatter, title: str, commands: Iterable[click.Command]) -> None:
    with formatter.section(title):
        formatter.write_dl([(command.name or "", command.get_short_help_str(80)) for command in commands])


@click.group(cls=_Skm, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="skills-manager", prog_name="skm")
def skm() -> None:
    """Write a skill once, switch it on per project, and keep it in sync in every AI coding tool.

    A pack is one skill, rule, subagent, MCP server or hook.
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
