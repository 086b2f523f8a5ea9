"""Packs and plain folders as the MCP server presents them."""
