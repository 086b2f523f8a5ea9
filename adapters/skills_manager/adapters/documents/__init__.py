"""Files that we share with the user and their tools, and in which we own single entries."""
