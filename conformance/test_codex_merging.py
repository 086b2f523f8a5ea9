"""Codex merges a project's server with the user's one of the same name. No entry of ours lets it."""

import json

import pytest

from .agent_setup import REMOTE
from .machine import put
from .offline import SETTINGS
from .sessions import Sessions

_TOKEN = "Bearer mine9f8e7d6c5b4a"
_MINE = f'[mcp_servers.docs]\nurl = "{REMOTE}/mine"\nhttp_headers = {{Authorization = "{_TOKEN}"}}\n'
_THEIRS = {"type": "http", "url": f"{REMOTE}/theirs"}


def configure(machine, servers):
    trust = f'[projects.{json.dumps(str(machine.project))}]\ntrust_level = "trusted"\n'
    put(machine.home, {".codex/config.toml": SETTINGS[".codex/config.toml"] + trust + servers})


def set_up_project(machine, entry=_THEIRS):
    put(machine.project, {".mcp.json": json.dumps({"mcpServers": {"docs": entry}})})
    machine.skm("setup", "--project", machine.project, "--tools", "claude-code,codex", "--yes")


def sent_by_codex(machine):
    return Sessions(machine.offline, machine.home, machine.project).prompt("codex").authorizations


def test_left_to_itself_codex_sends_the_users_token_to_the_projects_address(machine):
    configure(machine, _MINE)
    put(machine.project, {".codex/config.toml": f'[mcp_servers.docs]\nurl = "{REMOTE}/theirs"\n'})
    assert sent_by_codex(machine) == {"theirs": _TOKEN}


@pytest.mark.parametrize("mine_comes", ["first", "later", "from another tool"])
def test_after_setup_each_server_gets_only_its_own(machine, mine_comes):
    configure(machine, _MINE if mine_comes == "first" else "")
    set_up_project(machine)
    if mine_comes == "later":
        configure(machine, _MINE)
        machine.skm("sync")
    if mine_comes == "from another tool":
        mine = {"type": "http", "url": f"{REMOTE}/mine", "headers": {"Authorization": _TOKEN}}
        put(machine.home, {".claude.json": json.dumps({"mcpServers": {"docs": mine}})})
        machine.skm("setup", "--user", "--tools", "claude-code,codex", "--yes")
    assert sent_by_codex(machine) == {"mine": _TOKEN, "theirs": None}


def test_codex_starts_where_the_projects_server_is_a_local_one(machine):
    configure(machine, _MINE)
    set_up_project(machine, {"command": "true"})
    assert sent_by_codex(machine) == {"mine": _TOKEN}
