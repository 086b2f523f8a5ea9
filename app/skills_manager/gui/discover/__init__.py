"""The Discover page: finding packs, reading them, adding them, and keeping them up to date."""
