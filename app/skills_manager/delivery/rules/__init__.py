"""Rule text, fitted into the token budget."""
