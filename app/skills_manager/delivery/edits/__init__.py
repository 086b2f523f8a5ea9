"""Traces an edit of a delivered file back to its pack."""
