"""Takes the user's own always-on text to the tools that lack it."""
