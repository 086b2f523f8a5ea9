"""The user's own files in the tools' places, as sources in place."""
