"""The first screen: what the tools have, what they would get, and one button that does it."""
