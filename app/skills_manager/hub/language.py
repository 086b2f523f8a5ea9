"""Translation functions, re-exported for the command line, the app and the MCP server."""

from skills_manager.base.language import chosen, later, tr, tr_count, use

__all__ = ["chosen", "later", "tr", "tr_count", "use"]
