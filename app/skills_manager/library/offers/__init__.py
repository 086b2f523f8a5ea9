"""Fetches a source, and tells what it offers."""
