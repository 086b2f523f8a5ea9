"""Subagents, MCP servers and hooks: what a pack says of each, and how each tool writes it."""
