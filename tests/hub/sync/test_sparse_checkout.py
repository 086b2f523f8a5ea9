"""A source that a sparse checkout leaves out has not been deleted."""

import pytest

from agent_files import commit, set_up, skill
from world import World, git, write


@pytest.fixture
def repository(world):
    for folder in (".", "api", "web"):
        write(world.project / folder / "AGENTS.md", f"Rules of {folder}.\n")
    skill(world.project / ".claude/skills/one")
    write(world.project / ".claude/rules/python/style.md", "Use tabs.\n")
    write(world.project / ".claude/commands/backend/new.md", "Make it.\n")
    write(world.project / ".claude/agents/checker.md", "---\nname: checker\ndescription: Checks.\n---\nCheck.\n")
    write(world.project / ".mcp.json", '{"mcpServers": {"tracker": {"command": "tracker"}}}\n')
    commit(world.project)
    set_up(world, "claude-code,codex,gemini-cli,cline,copilot")
    commit(world.project)


@pytest.mark.parametrize("left_out", ["api", ".claude", ".mcp.json"])
@pytest.mark.parametrize("in_a_clone", [False, True])
def test_its_output_stays(world, repository, left_out, in_a_clone):
    if in_a_clone:
        (world.base / "other").mkdir()
        git(world.base / "other", "clone", world.project, "project")
        world = World(world.base / "other")
    git(world.project, "sparse-checkout", "set", "--no-cone", "/*", f"!/{left_out}")
    world.sync()
    assert git(world.project, "status", "--porcelain") == ""
    world.here("sync", "--check")
    git(world.project, "sparse-checkout", "disable")
    assert world.sync()["changes"] == []


def test_a_source_that_is_deleted_there_still_loses_its_output(world, repository):
    git(world.project, "sparse-checkout", "set", "--no-cone", "/*", "!/api/")
    (world.project / "web/AGENTS.md").unlink()
    world.sync()
    rules = [path.name for path in (world.project / ".clinerules").glob("*-agents-md.md")]
    assert rules == ["api-agents-md.md"]
