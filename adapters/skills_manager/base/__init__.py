"""What every other package uses: errors, text, paths, files, databases and git checkouts."""
