"""The files that a new pack starts with, and how to tell that their placeholders are still there."""

from __future__ import annotations

from skills_manager.adapters import yaml_write
from skills_manager.adapters.kind import kind_named
from skills_manager.adapters.pack import SKILL, PackInfo
from skills_manager.adapters.pack_source import NEWEST_FORMAT, SKILL_YAML


def first_files(kind_name: str, pack_id: str, title: str, description: str) -> list[tuple[str, bytes, int]]:
    kind = kind_named(kind_name)
    values: dict[str, object] = {} if kind.name == SKILL else {"format": NEWEST_FORMAT, "kind": kind.name}
    values |= {"name": title} if title != pack_id else {}
    values |= {"version": "0.1.0", "description": description or kind.first_description.format(title=title)}
    files = {SKILL_YAML: yaml_write.dump(values) + kind.first_settings}
    files |= {name: text.format(title=title) for name, text in kind.first_files.items()}
    return [(name, text.encode(), 0o755 if text.startswith("#!") else 0o644) for name, text in files.items()]


def has_first_description(info: PackInfo) -> bool:
    first = kind_named(info.kind).first_description
    return info.description in (first.format(title=title) for title in (info.name, info.id))


def placeholder_line(kind: str, text: str) -> int:
    """The number of the line that the user has yet to replace, or 0."""
    lines, placeholder = [line.strip() for line in text.split("\n")], kind_named(kind).placeholder
    return lines.index(placeholder) + 1 if placeholder and placeholder in lines else 0
