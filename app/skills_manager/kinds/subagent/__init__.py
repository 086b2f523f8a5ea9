"""The kind `subagent`: a prompt, with limits on what it may use."""

from skills_manager.adapters.kind import Kind
from skills_manager.adapters.pack import SUBAGENT
from skills_manager.base.language import later

_PLACEHOLDER = "Say here who this subagent is, what it does, and what it reports back."
_FIRST_SETTINGS = """\
allow: [read, search]  # of read, search, edit, shell, web and mcp:SERVER. Without this line it may use all.
# unrestricted_in: [codex]  # tools that can't enforce `allow`, and may have it all the same
# for_tool: {claude-code: {model: sonnet}}  # fields that go to one tool alone
"""

KIND = Kind(
    SUBAGENT,
    "subagents",
    later("Subagent"),
    (later("{n} subagent"), later("{n} subagents")),
    explained=later("Subagent: a helper with its own prompt and limits"),
    position=1,
    other_names=("agent", "sub-agent"),
    text_title=later("Prompt"),
    gate=later("'{id}' needs your OK: this subagent brings hooks, servers or permissions of its own."),
    first_settings=_FIRST_SETTINGS,
    first_files={"instructions.md": f"{_PLACEHOLDER}\n"},
    placeholder=_PLACEHOLDER,
)
