"""The kind `skill`: instructions for a task. Rules and commands are skills too."""

from skills_manager.adapters.kind import Kind
from skills_manager.adapters.pack import SKILL
from skills_manager.base.language import later

_PLACEHOLDER = "Say here, step by step, what the agent should do."
_FIRST_SETTINGS = """\
# The description should say when to use the pack and what it produces. Also possible:
# triggers: [a phrase, another]
# tags: [web]
# globs: ["**/*.py"]   # only for these files
# load: listed         # always | listed | routed | manual
# priority: 0          # higher wins
"""

KIND = Kind(
    SKILL,
    "skills",
    later("Skill"),
    (later("{n} skill"), later("{n} skills")),
    explained=later("Skill: instructions for a task"),
    position=0,
    text_title=later("Instructions"),
    gate=later("'{id}' needs your OK: it runs shell commands as it loads."),
    first_settings=_FIRST_SETTINGS,
    first_files={"instructions.md": f"# {{title}}\n\n{_PLACEHOLDER}\n"},
    placeholder=_PLACEHOLDER,
)
