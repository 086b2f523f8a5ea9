"""The kind `hook`."""
