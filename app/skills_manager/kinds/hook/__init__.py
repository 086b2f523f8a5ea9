"""The kind `hook`: commands that a tool runs at its events."""

from skills_manager.adapters.kind import Kind
from skills_manager.adapters.pack import HOOK
from skills_manager.base.language import later

_FIRST_SETTINGS = """\
hooks:
  PostToolUse:  # or SessionStart, UserPromptSubmit, PreToolUse, Stop, PreCompact, SessionEnd
    - matcher: Edit|Write
      command: scripts/run.sh
      timeout: 30  # seconds
"""

KIND = Kind(
    HOOK,
    "hooks",
    later("Hook"),
    (later("{n} hook"), later("{n} hooks")),
    explained=later("Hook: a command that runs at an event"),
    position=3,
    other_names=("hooks",),
    loads=later("At the events that it names"),
    runs=True,
    outlasts_the_stop=True,
    imported_only_if_named=True,
    gate=later("'{id}' needs your OK: a hook runs on your machine without asking."),
    first_description="The hook {title}.",
    first_settings=_FIRST_SETTINGS,
    first_files={
        "scripts/run.sh": "#!/bin/sh\n# The event arrives as JSON on standard input. Exit with 2 to block it.\nexit 0\n"
    },
)
