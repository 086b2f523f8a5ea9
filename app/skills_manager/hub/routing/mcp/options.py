"""How one server is set up. The variables are skill2mcp's, so its users' settings carry over."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from skills_manager.base import remedies
from skills_manager.base.boundary import Boundary
from skills_manager.base.checkouts import checkout_of
from skills_manager.base.language import tr
from skills_manager.base.paths import USER, posix, real, within
from skills_manager.base.problem import UsageProblem
from skills_manager.hub.workspace import Workspace, project_around

DEFAULT_FOLDERS = ".claude/skills:.claude/commands"
# skill2mcp splits on colons on every system, but a drive letter's colon must not split a path.
_SEPARATOR = r";|(?<!^[A-Za-z])(?<![;:][A-Za-z]):" if os.name == "nt" else ":"


class Options(NamedTuple):
    named_scope: str | None
    workdir: str
    folders: tuple[str, ...]
    timeout_ms: int
    allow_exec: bool
    run_command: bool

    @classmethod
    def from_environment(cls, scope_id: str | None, *, allow_exec: bool = False) -> Options:
        project = None if scope_id == USER else scope_id
        workdir = real(os.environ.get("SKILL2MCP_WORKDIR") or project or ".")
        if not os.path.isdir(workdir):
            raise UsageProblem(tr("There is no such folder."), path=workdir, fix=remedies.CHECK_WORKDIR)
        typed = re.split(_SEPARATOR, os.environ.get("SKILL2MCP_SKILL_DIRS") or DEFAULT_FOLDERS)
        folders = [os.path.join(workdir, os.path.expanduser(name)) for name in map(str.strip, typed) if name]
        timeout = os.environ.get("SKILL2MCP_TIMEOUT", "").strip() or "30000"
        if not re.fullmatch(r"0*[1-9][0-9]{0,9}", timeout):
            raise UsageProblem(
                tr("SKILL2MCP_TIMEOUT is '{timeout}'.", timeout=timeout), fix=tr("Give milliseconds, such as 30000.")
            )
        run_command = os.environ.get("SKILL2MCP_ENABLE_RUN_COMMAND", "").strip().lower() in ("1", "true", "yes", "on")
        distinct = dict.fromkeys(posix(os.path.normpath(folder)) for folder in folders)
        return cls(scope_id, workdir, tuple(distinct), int(timeout), allow_exec, run_command)

    def boundary(self, workspace: Workspace) -> Boundary:
        """The boundary of the project that the server works in, registered or not. The home folder has none."""
        checkout = checkout_of(self.workdir)
        top = checkout.top if checkout and checkout.top != workspace.paths.home else self.workdir
        folder = project_around(self.workdir) or top
        return workspace.boundary(USER if within(workspace.paths.home, folder) else folder)

    @property
    def scope_id(self) -> str:
        """Looked up each time: a project may be registered while the server runs."""
        return self.named_scope or project_around(self.workdir, only_registered=True) or USER
