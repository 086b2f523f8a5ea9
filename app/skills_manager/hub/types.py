"""Names from the lower packages, re-exported for the command line, the app and the MCP server."""

from skills_manager.adapters.pack import PackInfo
from skills_manager.base.command_hints import with_command_hints
from skills_manager.base.own_command import own_command
from skills_manager.base.paths import USER, Paths, relative, shown
from skills_manager.base.problem import Lasting, Problem, Remedy, UsageProblem
from skills_manager.base.text import STEERING, visible
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.plan import Stay
from skills_manager.sync.records import Run

__all__ = [
    "STEERING",
    "USER",
    "Conflict",
    "Lasting",
    "PackInfo",
    "Paths",
    "Problem",
    "Remedy",
    "Run",
    "Stay",
    "UsageProblem",
    "own_command",
    "relative",
    "shown",
    "visible",
    "with_command_hints",
]
