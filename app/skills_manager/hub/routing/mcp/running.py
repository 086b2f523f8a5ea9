"""Running one shell command: it is checked, logged, and then started."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass
from typing import NamedTuple

from skills_manager.base.paths import real
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest
from skills_manager.execution import argument_passing, destructive, processes, shells
from skills_manager.execution.arguments import Arguments
from skills_manager.execution.script import Script
from skills_manager.execution.template import Command
from skills_manager.hub.routing.mcp.catalogue import RUN
from skills_manager.hub.routing.mcp.options import Options
from skills_manager.hub.workspace import Workspace
from skills_manager.library.serving.served_skill import Skill
from skills_manager.sync.records import Toggle

_MAX_LOGGED = 2000
# Linux starts no program with a longer argument or variable, and Windows allows less.
_MAX_INPUT = 128 * 1024


class Reply(NamedTuple):
    text: str
    failed: bool = False


def _check_length(text: str) -> None:
    """Refuses a text too long to run. This comes before the guards, which are slow on such a text."""
    if len(text) >= _MAX_INPUT:
        raise Problem(f"a command and its arguments must each be under {_MAX_INPUT:,} characters")


@dataclass
class Runner:
    """Runs one request's commands. A refused one raises a Problem, whose message completes "Refused: "."""

    options: Options
    cancel: threading.Event

    def skill_command(self, skill: Skill, command: Command, arguments: Arguments) -> Reply:
        shell = shells.find(command.shell or skill.fields.text("shell"))
        _check_length(arguments.raw)
        bound = argument_passing.bind(command.script, arguments, powershell=shell.powershell)
        _check_length(bound.script)
        entry = Toggle(
            self.options.scope_id, "ran", skill.info.id, skill.info.version, key=command.script[:_MAX_LOGGED]
        )
        # Bytecode written beside a pack's script would end its approval.
        return self._run(shell, bound.script, bound.variables | {"PYTHONDONTWRITEBYTECODE": "1"}, "", entry)

    def any_command(self, script: str, cwd: str) -> Reply:
        """Runs a command line that the client sent to `run_command`."""
        shell = shells.find("")
        _check_length(script)
        # The rest of the line is the caller's data, and may hold a token.
        calls = Script(script, powershell=shell.powershell).calls
        programs = ", ".join(dict.fromkeys(call.program for call in calls if call.program.replace("-", "").isalnum()))
        key = f"{RUN} {digest(script.encode(errors='replace'))[:12]}: {programs}"
        return self._run(shell, script, {}, cwd, Toggle(self.options.scope_id, "ran", key=key[:_MAX_LOGGED]))

    def _run(self, shell: shells.Shell, script: str, variables: dict[str, str], cwd: str, entry: Toggle) -> Reply:
        _check_length(cwd)
        if any("\0" in text for text in (script, cwd, *variables.values())):
            raise Problem("no command can take a NUL character")
        cwd = real(os.path.join(self.options.workdir, os.path.expanduser(cwd)))
        if not os.path.isdir(cwd):
            raise Problem(f"there is no folder {cwd}")
        destructive.check(script, variables, cwd, powershell=shell.powershell)
        if self.cancel.is_set():
            raise Problem("the request was cancelled")
        # Logged first, so that nothing runs unrecorded, even if the server is killed meanwhile.
        with Workspace.writing("mcp") as (_, run):
            run.run.toggles.append(entry)
        timeout = self.options.timeout_ms
        try:
            finished = processes.run(shell.command_line(script), cwd, variables, timeout / 1000, self.cancel)
        except OSError as error:
            raise Problem(f"it could not be started ({error.strerror})") from None
        notes = [f"[Output truncated: {finished.cut:,} more bytes.]"] if finished.cut else []
        if finished.code is None:
            notes.append(f"[The command timed out after {timeout} ms and was ended.]")
        elif finished.code:
            notes.append(f"[The command failed with exit code {finished.code}.]")
        return Reply("\n".join(filter(None, [finished.output.rstrip("\n"), *notes])), finished.code != 0)
