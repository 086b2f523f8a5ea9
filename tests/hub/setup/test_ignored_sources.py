"""A project whose only source is one that git ignores."""

import pytest

from kind_packs import TRACKER, values, write_json
from world import git, write


@pytest.fixture(autouse=True)
def ignored_server(world):
    git(world.project, "init")
    write(world.project / ".gitignore", ".mcp.json\n")
    write_json(world.project / ".mcp.json", {"mcpServers": {"tracker": TRACKER}})


def set_up(world, *more):
    return world.here("setup", "--tools", "claude-code,cursor,codex", *more).output


def test_it_is_passed_on_as_personal_files(world):
    said = set_up(world, "--yes")
    assert "1 MCP server" in said
    assert "nothing to pass on" not in said
    assert "needs your OK" not in said
    assert list(values(world.project / ".cursor/mcp.json")["mcpServers"]) == ["tracker"]
    assert git(world.project, "status", "--porcelain", "-uall").split() == [
        *("??", ".gitignore"),
        *("??", ".skills-manager/project.yaml"),
    ]
    world.assert_settled()
    world.here("sync", "--check")


def test_the_preview_says_the_same(world):
    assert set_up(world, "--dry-run").count("+ 1 MCP server") == 2
