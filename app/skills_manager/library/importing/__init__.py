"""Finds what can be imported, and brings along the files that it names."""
