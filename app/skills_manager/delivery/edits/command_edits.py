"""Tracing an edit of a delivered command file back to the pack's texts and keys."""

from __future__ import annotations

from typing import Any

from skills_manager.adapters import command_files, frontmatter
from skills_manager.adapters.command_files import CommandFormat
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.pack_source import CONSTRAINTS, INSTRUCTIONS
from skills_manager.library.editing.carry_back import PackText, carry_back


def as_document(text: str, form: CommandFormat, path: str) -> frontmatter.Document:
    return frontmatter.split(command_files.as_markdown(text, form, path), path)


def changed_texts(base: Pack, form: CommandFormat, old: str, new: str, files_at: str) -> dict[str, str]:
    """`old` and `new` are the file's prompt in a pack's syntax. Unedited lines stay as the pack has them."""
    origins = {
        role: PackText(text, form.syntax.read(command_files.translated(base, text, form, files_at).text))
        for role, text in ((INSTRUCTIONS, base.instructions), (CONSTRAINTS, base.constraints))
        if text
    }
    return carry_back(old, new, origins, INSTRUCTIONS)


def sorted_by_owner(base: Pack, form: CommandFormat, changes: dict[str, Any]) -> dict[str, Any]:
    """Moves the changes of keys that only this format has from `frontmatter.KEY` to `command`."""
    own = {
        key: value
        for name, value in changes.items()
        if (key := name.partition("frontmatter.")[2]) and form.has_own_key(key)
    }
    if not own:
        return changes
    kept = {key: value for key, value in (base.command.get(form.name, {}) | own).items() if value is not None}
    command = {name: keys for name, keys in (base.command | {form.name: kept}).items() if keys}
    others = {name: value for name, value in changes.items() if name.partition("frontmatter.")[2] not in own}
    return others | {"command": command or None}
