"""Which packs a scope has on, and which of them a gate holds back."""
