"""What the app and the shell need beyond the other use cases: settings, the overview, completion."""
