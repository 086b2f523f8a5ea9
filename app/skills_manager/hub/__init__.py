"""The use cases. The command line, the app and the MCP server call nothing else."""
