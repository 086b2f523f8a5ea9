"""What the editor needs from the lower packages to draw a kind's form."""

from skills_manager.adapters.kinds.subagent_limits import MCP
from skills_manager.library.editing.kind_fields import NOTHING, Box, Column, Control, as_rows, form, from_rows

__all__ = ["MCP", "NOTHING", "Box", "Column", "Control", "as_rows", "form", "from_rows"]
