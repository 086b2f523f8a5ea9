"""For tests that look for a value wherever it may have gone."""


def everything_in(folder):
    """The name and text of each file, a project's settings and own packs included."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return "\n".join(f"{path.relative_to(folder)}\n{path.read_text(errors='replace')}" for path in sorted(found))
