"""What each tool gets, and where: the layout, the token budget, the kinds of pack, and the lock file."""
