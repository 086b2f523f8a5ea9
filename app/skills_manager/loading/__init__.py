"""What a tool loads. Every face, and delivery too, asks here."""
