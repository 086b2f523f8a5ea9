"""The kind `snippet`."""
