"""The kind `subagent`."""
