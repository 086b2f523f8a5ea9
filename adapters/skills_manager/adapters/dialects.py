"""Tells the format of a rule or command file where the folder that it lies in does not."""

from __future__ import annotations

from skills_manager.adapters import command_files, formats
from skills_manager.adapters.fields import Fields
from skills_manager.adapters.formats.protocol import Format, Scoping

TOML_COMMAND = command_files.GEMINI
"""What a `.toml` file is taken for outside every tool's folders."""
# A frontmatter key that only one dialect has tells the dialect, whichever folder the file is in.
_DIALECT_BY_KEY = {
    "trigger": "trigger",
    "inclusion": "inclusion",
    "applyto": "applyTo",
    "paths": "paths",
    "alwaysapply": "mdc",
    "globs": "mdc",
}
SCOPING_KEYS = (*_DIALECT_BY_KEY, "filematchpattern", "type")
# Dialects that have another's key, and their own meaning for it.
_SHARES_KEYS_WITH = {"continue": ("mdc",), "cline": ("mdc", "paths")}


def scoping(fields: Fields, dialect: Format) -> Scoping:
    """Reads when a rule applies, in the dialect of its folder unless its keys plainly belong to another."""
    by_keys = next((name for key, name in _DIALECT_BY_KEY.items() if key in fields.keys), "")
    is_own_key = any(
        dialect is formats.BUILT_IN[name] and by_keys in others for name, others in _SHARES_KEYS_WITH.items()
    )
    return (formats.BUILT_IN[by_keys] if by_keys and not is_own_key else dialect).read(fields)
