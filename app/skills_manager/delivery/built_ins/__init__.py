"""Output that belongs to no pack."""
