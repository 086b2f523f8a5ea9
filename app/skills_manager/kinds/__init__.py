"""One package for each kind of pack. `adapters/kind.py` says what such a package holds."""
