"""Nothing that we write makes a client refuse its settings, or stop reading a file of the user's."""

import json
import sys

import pytest

from . import fixture_server
from .machine import put
from .offline import SETTINGS
from .sessions import Sessions

CONFIG = ".codex/config.toml"
FIVE = "claude-code,codex,cursor,cline,copilot"
ODD_NAMES = ("Docs Prod", "vendor/server", "资料", "a.b", 'say "hi"')
USERS_TOML = {
    "inline": 'mcp_servers = { mine = { command = "true" } }\n',
    "dotted": 'mcp_servers.mine.command = "true"\n',
    "inline under a header": '[mcp_servers]\nmine = { command = "true" }\n',
    "dotted under a header": '[mcp_servers]\r\nmine.command = "true"\r\n',
}
HEAD_OF_A_PACK = {"format": 2, "description": 'Use for "odd": input.'}


def server(machine):
    return {"command": sys.executable, "args": [fixture_server.__file__, str(machine.home / "server.log")]}


def write_pack(machine, name, prompt="", **fields):
    files = {"skill.yaml": json.dumps(HEAD_OF_A_PACK | fields)} | ({"instructions.md": prompt} if prompt else {})
    put(machine.root / "skills/custom" / name, files)


def deliver(machine, *tools, scope=("--user",)):
    machine.skm("tools", "enable", *tools, *scope)
    machine.skm("enable", "--all", *scope, exits=(0, 1))
    machine.skm("sync", *scope, exits=(0, 1))


def sessions(machine):
    return Sessions(machine.offline, machine.home, machine.project)


def codex_servers(machine):
    return {row["name"] for row in json.loads(sessions(machine).command("codex", "mcp", "list", "--json").output)}


@pytest.mark.parametrize("name", ["CLAUDE.md", "TEAM GUIDE.txt"])
@pytest.mark.parametrize("set_in", ["home", "project"])
def test_codex_keeps_the_file_that_it_falls_back_to(machine, set_in, name):
    setting = f"project_doc_fallback_filenames = {json.dumps([name])}\n"
    trust = f'[projects.{json.dumps(str(machine.project))}]\ntrust_level = "trusted"\n'
    put(machine.home, {CONFIG: (setting if set_in == "home" else "") + SETTINGS[CONFIG] + trust})
    put(machine.project, {name: "Indent with tabs.\n"} | ({CONFIG: setting} if set_in == "project" else {}))
    assert "Indent with tabs." in machine.clients.codex_prompt()
    machine.skm("setup", "--project", machine.project, "--tools", FIVE, "--yes")
    write_pack(machine, "handbook", "Keep backups.\n", load="always")
    deliver(machine, "codex", scope=("--project", machine.project))
    prompt = machine.clients.codex_prompt()
    assert prompt.count("Indent with tabs.") == 1
    assert prompt.count("Keep backups.") == 1


@pytest.mark.parametrize("ignored", ["", "CLAUDE.md\n"], ids=["committed", "ignored"])
def test_opencode_keeps_claude_md_beside_our_agents_md(machine, ignored):
    put(machine.project, {"CLAUDE.md": "Indent with tabs.\n", "lib/CLAUDE.md": "Add types.\n", ".gitignore": ignored})
    write_pack(machine, "handbook", "Keep backups.\n", load="always")
    deliver(machine, "opencode", scope=("--project", machine.project))
    in_lib = Sessions(machine.offline, machine.home, machine.project / "lib")
    request = json.dumps(in_lib.prompt("opencode").requests[0])
    assert request.count("Add types.") == 1
    assert request.count("Indent with tabs.") == 1
    assert request.count("Keep backups.") == 1


@pytest.mark.parametrize("layout", USERS_TOML)
def test_codex_takes_our_server_however_the_users_are_written(machine, layout):
    put(machine.home, {CONFIG: USERS_TOML[layout] + "[analytics]\nenabled = false\n"})
    write_pack(machine, "ours", kind="mcp", server=server(machine) | {"env": {"ODD.NAME": 'a\\b "c"\n'}})
    deliver(machine, "codex")
    assert codex_servers(machine) == {"mine", "ours"}


@pytest.mark.parametrize("tool", ["claude-code", "codex", "gemini-cli", "opencode"])
def test_a_client_starts_with_oddly_named_servers_and_an_odd_subagent(machine, tool):
    servers = {name: server(machine) | {"env": {"WHICH": str(number)}} for number, name in enumerate(ODD_NAMES)}
    put(machine.home, SETTINGS | {".cursor/mcp.json": json.dumps({"mcpServers": servers})})
    machine.skm("setup", "--user", "--tools", f"cursor,{tool}", "--yes")
    write_pack(machine, "odd-agent", 'Quote """ and \'\'\' and C:\\new\\u12\n---\n\x1b"', kind="subagent")
    deliver(machine, tool)
    session = sessions(machine).prompt(tool)
    assert "odd-agent" in json.dumps(session.requests[0])
    assert len((machine.home / "server.log").read_text().splitlines()) >= len(ODD_NAMES)


def test_wrong_values_leave_codex_and_opencode_working(machine):
    mine = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}}
    put(machine.home, SETTINGS | {".codex/hooks.json": json.dumps(mine)})
    wrong = {"codex": {"startup_timeout_sec": "30s"}, "opencode": {"timeout": 1.5}}
    write_pack(machine, "slow", kind="mcp", server=server(machine), for_tool=wrong)
    write_pack(machine, "blue", "Review.\n", kind="subagent", for_tool={"opencode": {"color": "blue"}})
    write_pack(machine, "late", kind="hook", hooks={"Stop": [{"command": "true", "async": "later"}]})
    write_pack(machine, "good", kind="mcp", server=server(machine), for_tool={"codex": {"startup_timeout_sec": 30}})
    deliver(machine, "codex", "opencode")
    assert codex_servers(machine) == {"good"}
    assert len(machine.clients.ask_codex("hooks/list")[0]["hooks"]) == 1
    assert sessions(machine).prompt("opencode").requests


def test_control_codex_does_not_start_with_a_wrong_value(machine):
    put(machine.home, {CONFIG: '[mcp_servers.slow]\ncommand = "true"\nstartup_timeout_sec = "30s"\n'})
    assert "invalid type" in sessions(machine).command("codex", "mcp", "list").errors
