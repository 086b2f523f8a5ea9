"""Bringing packs to a task: matching, the prompt hook and the MCP server."""
