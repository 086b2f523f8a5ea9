"""Carries a pack's change into the text of its original, and leaves the rest as the user typed it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from skills_manager.adapters import frontmatter, pack_source
from skills_manager.base.text import clean, styled_like


def with_change(typed: str, before: str, after: str, path: str, *, not_added: Collection[str]) -> str:
    """`before` is what we would write for the `typed` text, and `after` what we would write for the pack now.

    A key in `not_added` is changed only if the user's text has it.
    """
    if path.lower().endswith(".toml"):
        return _toml(typed, before, after, not_added)
    theirs, old, new = (frontmatter.split(clean(text), path) for text in (typed, before, after))
    own, old_values, new_values = (one.fields(path).values for one in (theirs, old, new))
    changes = _changes(old_values, new_values, left_out=set(not_added) - own.keys())
    return pack_source.edit_skill_md(typed, changes, _body(theirs.content, old.content, new.content), path)


def _changes(old: Mapping[str, Any], new: Mapping[str, Any], left_out: Collection[str]) -> dict[str, Any]:
    """None stands for a key that is gone."""
    return {key: new.get(key) for key in (*new, *old) if old.get(key) != new.get(key) and key not in left_out}


def _body(theirs: str, old: str, new: str) -> str:
    """The new text, without what we put around the user's, such as a title, and with their blank lines around it."""
    if old == new:
        return theirs
    if not (text := theirs.strip()):
        return new
    above, found, below = old.strip().rpartition(text)
    new = new.strip().removeprefix(above).removesuffix(below) if found else new.strip()
    space_above, _, space_below = theirs.partition(text)
    return space_above + new + space_below


def _toml(typed: str, before: str, after: str, not_added: Collection[str]) -> str:
    import tomlkit
    from tomlkit.items import String

    theirs, old, new = (tomlkit.parse(clean(text)) for text in (typed, before, after))
    for key, value in _changes(old, new, left_out=set(not_added) - theirs.keys()).items():
        written = value.as_string()
        # Our own quotes give way to the user's where the text reads the same in both.
        own = theirs.get(key)
        if isinstance(own, String) and own.as_string().startswith('"""') and _needs_no_escapes(value):
            written = f'"""\n{value}"""'
        theirs[key] = tomlkit.value(written)
    return styled_like(typed, theirs.as_string())


def _needs_no_escapes(text: str) -> bool:
    return "\\" not in text and '""' not in text and text.replace("\n", "").isprintable() and text.endswith("\n")
