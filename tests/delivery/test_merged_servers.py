"""Codex merges a project's server with the user's one of the same name, key by key."""

import json
import shutil

import pytest
from tests.kind_packs import TOKEN, at_home, notes, values, write_json
from tests.world import git, read, write

THEIRS = "https://theirs.example/mcp"


@pytest.fixture(autouse=True)
def project(world):
    git(world.project, "init")
    write_json(world.project / ".mcp.json", {"mcpServers": {"docs": {"type": "http", "url": THEIRS}}})


def add_mine(world, url="https://mine.example/mcp"):
    write(world.home / ".codex/config.toml", f'[mcp_servers.docs]\nurl = "{url}"\nbearer_token_env_var = "MINE"\n')


def set_up(world):
    return world.here("setup", "--tools", "claude-code,codex", "--yes").output


def commit(world):
    git(world.project, "add", "-A")
    git(world.project, "commit", "-m", "Set up")


def in_project(world):
    return values(world.project / ".codex/config.toml")["mcp_servers"]


def test_the_projects_entry_takes_another_name_and_keeps_it_on_any_machine(world):
    add_mine(world)
    assert "has them as `docs-project`: docs" in set_up(world)
    assert in_project(world) == {"docs-project": {"url": THEIRS}}
    commit(world)
    shutil.rmtree(world.root)
    shutil.rmtree(world.home / ".codex")
    world.here("sync", "--check")
    assert world.sync()["changes"] == []


def test_the_same_server_keeps_its_name(world):
    add_mine(world, THEIRS)
    set_up(world)
    assert list(in_project(world)) == ["docs"]


def test_an_entry_that_is_not_committed_moves_when_the_users_arrives(world):
    set_up(world)
    add_mine(world)
    assert "docs-project" in notes(world.sync())
    assert list(in_project(world)) == ["docs-project"]


def test_a_committed_entry_is_named_by_sync_and_doctor_and_fails_no_check(world):
    set_up(world)
    commit(world)
    add_mine(world)
    assert "It may send your token there" in world.sync(code=1)["problems"][0]["message"]
    assert "It may send your token there" in world.here("doctor", code=1).output
    assert git(world.project, "status", "--short") == ""
    world.here("sync", "--check")


def test_an_entry_that_the_team_wrote_by_hand_is_named_too(world):
    (world.project / ".mcp.json").unlink()
    write(world.project / ".codex/config.toml", '[mcp_servers.docs]\ncommand = "docs"\n')
    set_up(world)
    add_mine(world)
    assert "fail to start" in world.sync(code=1)["problems"][0]["message"]


def test_our_entry_at_home_takes_another_name_where_a_project_has_that_one(world):
    set_up(world)
    commit(world)
    mine = {"type": "http", "url": "https://mine.example/mcp", "headers": {"Authorization": f"Bearer {TOKEN}"}}
    write_json(world.home / ".claude.json", {"mcpServers": {"docs": mine}})
    world.run("setup", "--user", "--tools", "claude-code,codex", "--yes")
    assert at_home(world, "codex", "docs") is None
    assert TOKEN in json.dumps(at_home(world, "codex", "docs-user"))
    assert [scope["changes"] for scope in world.json("sync")["scopes"]] == [[], []]
    assert TOKEN not in read(world.project / ".codex/config.toml")
