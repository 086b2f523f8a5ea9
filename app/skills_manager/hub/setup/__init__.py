"""Arriving and leaving: import, the first run, and uninstall."""
