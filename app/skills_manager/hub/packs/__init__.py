"""Making, reading, editing and removing packs."""
