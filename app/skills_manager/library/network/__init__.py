"""Git remotes and web sites."""
