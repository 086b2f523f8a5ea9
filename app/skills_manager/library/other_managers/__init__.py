"""What ruler and rulesync generate, and from what."""
