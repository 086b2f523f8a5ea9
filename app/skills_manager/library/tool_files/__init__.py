"""Reads a tool's own rules, commands, subagents, servers and hooks as packs."""
