"""Compares an unpacked home with what the old code left and answered."""

import json

from world import read, tree

TOOL_FOLDERS = (".claude", ".codex", ".cursor", ".agents", ".config")


def delivered(world):
    """All that the tools and the project's repository see."""
    folders = [world.project, world.project / ".skills-manager", *(world.home / name for name in TOOL_FOLDERS)]
    return [tree(folder) for folder in folders], read(world.home / ".claude.json")


def old_answer(world, question):
    return json.loads(read(world.base / "answers.json"))[question]


def picked(rows, *keys):
    return [{key: row[key] for key in keys} for row in rows]


def content(path):
    return read(path) if path.exists() else None


def assert_is_the_original(world, file):
    assert content(world.base / file) == content(world.base / "originals" / file)
