"""Which files a pack has, and which of them never leave it."""
