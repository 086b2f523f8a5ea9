"""Making, checking and changing a pack's text."""
