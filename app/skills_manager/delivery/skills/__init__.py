"""Skill folders and command files."""
