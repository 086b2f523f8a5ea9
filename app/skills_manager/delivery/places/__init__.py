"""Where in a scope we write for each tool."""
