"""What the MCP server offers, and what it may run."""
