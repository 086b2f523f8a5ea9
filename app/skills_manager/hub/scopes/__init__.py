"""Projects, tools, and what is switched on where."""
