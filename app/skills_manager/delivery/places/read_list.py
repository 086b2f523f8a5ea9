"""Rule files that a tool reads only where a YAML file of its own names them, as Aider's `read:` does."""

from skills_manager.adapters import headers, yaml_read, yaml_write
from skills_manager.adapters.fields import Fields
from skills_manager.base.problem import Problem
from skills_manager.base.text import clean


def listed(users_text: str) -> tuple[str, ...] | None:
    """What the user's own `read:` names, or None where we can add that key."""
    try:
        values = yaml_read.load(clean(users_text), "")
    except Problem:
        return ()
    return Fields(values, "", lenient=True).texts("read") if "read" in values or values.flow else None


def block(block_id: str, path: str) -> str:
    """The marked block that adds `read: [path]` to the YAML file."""
    return f"# begin {headers.SLOT}\n{yaml_write.dump({'read': [path]})}# skills-manager end {block_id}\n"
