"""Ranks packs against a task, and turns the best into text for a prompt."""
