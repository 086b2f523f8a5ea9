"""Sync, status, conflicts, undo and the emergency stop."""
