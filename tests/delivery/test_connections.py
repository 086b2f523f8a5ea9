"""Our hook and MCP entry go the way of all output: the same conflicts, status, undo and uninstall."""

import json
import tomllib

import pytest

from skills_manager.hub.sync import syncing
from world import change, files, git, read, tree, write


def at_home(world, code=0):
    return world.json("status", "--user", code=code)["scopes"][0]


@pytest.fixture
def settings(world):
    path = write(world.home / ".claude/settings.json", '{\n  "model": "opus"\n}\n')
    world.run("hook", "install", "claude-code")
    return path


@pytest.mark.parametrize("edit", ['claude-code && audit.sh"', 'claude-code 2>>/tmp/log"'])
@pytest.mark.parametrize("state", ["kept", "lost"])
def test_an_edited_hook_is_a_conflict(world, settings, edit, state):
    change(settings, 'claude-code"', edit)
    edited = read(settings)
    if state == "lost":
        (world.root / "state/ledger.db").unlink()
    for command in (["hook", "install"], ["sync"], ["hook", "uninstall"], ["uninstall", "--yes"]):
        world.run(*command, code=1)
        assert read(settings) == edited
    (conflict,) = at_home(world, code=1)["conflicts"]
    assert (
        conflict["kind"] == "element"
        and "belongs to no pack" in world.run("resolve", settings, "--adopt", code=1).stderr
    )
    world.run("resolve", f"{settings}#prompt.hook", "--overwrite")
    assert read(settings) == '{\n  "model": "opus"\n}\n'
    world.run("undo")
    assert read(settings) == edited


def test_an_edited_hook_can_be_kept(world, settings):
    change(settings, 'claude-code"', 'claude-code && audit.sh"')
    assert "audit.sh" in world.run("diff", "--user", code=1).stdout
    world.run("resolve", settings, "--keep")
    world.run("sync")
    assert "audit.sh" in read(settings)


def test_undo_takes_our_entry_and_leaves_theirs(world, settings):
    write(settings, json.dumps(json.loads(read(settings)) | {"theme": "dark"}, indent=4))
    assert "1 file put back" in world.run("undo").stderr
    assert json.loads(read(settings)) == {"model": "opus", "theme": "dark"}
    world.run("sync")
    assert "hook run" not in read(settings)
    world.run("undo", world.json("log")[0]["id"])
    assert "hook run" in read(settings) and at_home(world)["in_sync"] == 2


def test_a_tool_that_rewrites_its_file_causes_no_conflict(world, settings):
    values = json.loads(read(settings))
    (group,) = values["hooks"]["UserPromptSubmit"]
    group["hooks"][0]["timeout"] = 30
    group["hooks"].insert(0, {"type": "command", "command": "mine"})
    rewritten = json.dumps(values, sort_keys=True)
    write(settings, rewritten)
    world.run("sync")
    assert read(settings) == rewritten
    world.run("hook", "uninstall")
    assert json.loads(read(settings))["hooks"] == {"UserPromptSubmit": [{"hooks": [group["hooks"][0]]}]}


@pytest.mark.parametrize(("command", "name"), [("hook", ".codex/hooks.json"), ("mcp", ".codex/config.toml")])
def test_an_entry_deleted_by_hand_shows_and_only_sync_puts_it_back(world, command, name):
    world.run(command, "install", "codex")
    world.run("sync")
    written = read(world.home / name)
    write(world.home / name, "")
    assert [one["action"] for one in at_home(world)["changes"]] == ["restore"] * (2 if command == "hook" else 1)
    syncing.follow()
    assert read(world.home / name) == ""
    world.run("sync")
    assert read(world.home / name) == written


def test_comments_stay_in_place(world):
    world.run("mcp", "install", "codex")
    config = world.home / ".codex/config.toml"
    theirs = '\n[mcp_servers.skills-manager.tools.x]\napproval_mode = "approve"\n'
    write(config, '[mcp_servers.skills-manager]\n# why\ncommand = "/old/skm"  # moved\nargs = ["mcp"]\n' + theirs)
    world.run("mcp", "install", "codex")
    assert "/old/" not in read(config) and "# why\ncommand" in read(config) and "  # moved\n" in read(config)
    assert tomllib.loads(read(config))["mcp_servers"]["skills-manager"]["tools"] == {"x": {"approval_mode": "approve"}}

    gemini = write(world.home / ".gemini/settings.json", before := '{\n  "theme": "dark" // why\n}\n')
    world.run("mcp", "install", "gemini-cli")
    world.run("hook", "install", "gemini-cli")
    assert '"dark", // why\n' in read(gemini)
    world.run("uninstall", "--yes")
    assert read(gemini) == before and len(world.json("log")[0]["changes"]) == 4
    world.run("undo")
    assert at_home(world)["in_sync"] == 4


def test_we_remember_where_we_wrote(world):
    world.here("mcp", "install", "opencode")
    write(world.project / "opencode.jsonc", "{}")
    world.sync()
    world.here("mcp", "uninstall", "opencode")
    assert files(world.project) == ["opencode.jsonc"] and read(world.project / "opencode.jsonc") == "{}"


def test_a_sync_from_a_shell_without_the_variable_moves_nothing(world, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(world.base / "moved"))
    world.run("mcp", "install", "codex")
    monkeypatch.delenv("CODEX_HOME")
    world.run("sync")
    assert files(world.base / "moved") == ["config.toml"] and not (world.home / ".codex").exists()
    world.run("mcp", "uninstall", "codex")
    assert not (world.base / "moved/config.toml").exists()


def test_another_program_under_our_name_is_left(world):
    path = write(world.home / ".cursor/mcp.json", before := '{"mcpServers": {"skills-manager": {"command": "other"}}}')
    assert "did not write" in world.run("mcp", "install", "cursor", code=1).stderr and read(path) == before


def test_a_teammates_committed_entry_is_left_by_sync(world):
    write(world.project / ".mcp.json", '{"mcpServers": {"skills-manager": {"command": "skm", "args": ["mcp"]}}}')
    before = tree(world.project)
    world.sync()
    assert tree(world.project) == before


def test_a_hook_with_a_path_of_this_machine_stays_out_of_git(world):
    git(world.project, "init")
    world.here("hook", "install", "claude-code")
    assert ".claude" not in git(world.project, "status", "--porcelain")
    world.here("sync", "--check")
    world.here("hook", "uninstall")
    assert "skills-manager" not in read(world.project / ".git/info/exclude")


def test_a_tool_that_the_user_adds_can_have_both(world):
    tool = "user:\n  hooks: {path: ~/.acme/hooks.json, prompt_event: OnPrompt}\n  mcp: ~/.acme/mcp.toml\n"
    write(world.root / "tools/acme.yaml", tool)
    world.run("hook", "install", "acme")
    world.run("mcp", "install", "acme")
    (group,) = json.loads(read(world.home / ".acme/hooks.json"))["hooks"]["OnPrompt"]
    assert group["hooks"][0]["command"].endswith("hook run --tool acme")
    assert tomllib.loads(read(world.home / ".acme/mcp.toml"))["mcpServers"]["skills-manager"]["args"][-1] == "mcp"
    world.run("uninstall", "--yes")
    assert not (world.home / ".acme").exists()

    write(world.root / "tools/acme.yaml", "project:\n  mcp: ../outside.json\n")
    assert "no path at project level" in world.run("lint", code=1).output
