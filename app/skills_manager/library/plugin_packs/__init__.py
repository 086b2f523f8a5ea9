"""A plugin as packs, and packs as a plugin."""
