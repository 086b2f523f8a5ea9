"""What the editor's forms for subagents, servers and hooks need from the lower packages."""

from skills_manager.adapters.kinds.hook import EVENTS
from skills_manager.adapters.kinds.subagent_limits import MCP
from skills_manager.library.kind_fields import HTTP, LOCAL, NOTHING, SSE, as_rows, from_rows

__all__ = ["EVENTS", "HTTP", "LOCAL", "MCP", "NOTHING", "SSE", "as_rows", "from_rows"]
