"""The kind `mcp`."""
