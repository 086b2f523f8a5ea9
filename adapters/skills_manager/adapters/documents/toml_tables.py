"""Changing one table of a TOML file, and no other byte. The result is parsed to prove that."""

from __future__ import annotations

import json
import re
import tomllib
from typing import Any

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.base.text import line_ending


def load(text: str, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.lstrip("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Problem(
            tr("This is not valid TOML: {error}.", error=error), path=path, fix=tr("Mend it first.")
        ) from None


def put(text: str, parent: str, name: str, table: dict[str, Any] | None, path: str) -> str:
    """`[parent.name]` and its sub-tables go. A `table` is appended in their stead."""
    wanted, eol = load(text, path), line_ending(text)
    header = rf"""[ \t]*\[\s*["']?{re.escape(parent)}["']?\s*\.\s*["']?{re.escape(name)}["']?\s*[.\]].*\n?"""
    # Comments after its last key belong to the next table.
    body = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*+(?![ \t]*[\[#]).+\n?)*"
    changed = re.sub(rf"(?:^\r?\n)?(?:^|(?<=\A\ufeff)){header}{body}", "", text, flags=re.M)
    wanted.setdefault(parent, {}).pop(name, None)
    if table is not None:
        wanted[parent][name] = table
        lines = [f"[{parent}.{name}]", *(_pair(key, value) for key, value in table.items()), ""]
        changed += (eol * (1 + (not changed.endswith("\n"))) if changed else "") + eol.join(lines)
    try:
        if {parent: {}} | load(changed, path) == wanted:
            return changed
    except Problem:
        pass
    raise Problem(
        tr("This file's layout can't be changed safely."),
        path=path,
        fix=tr("Edit `{parent}.{name}` yourself.", parent=parent, name=name),
    )


def _pair(key: str, value: object) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _value(key)} = {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair(key, item) for key, item in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
