"""A server or hook from a private file goes to a project, an export or the remote only after the user has seen it."""

import json
import zipfile

import pytest

from everything_in import everything_in
from kind_packs import server, values, write_json
from skills_manager.cli import leaving
from world import World, change, git, isolate, read, write

VALUE = "blue-heron"
"""No pattern takes this for a secret."""
DOCS = {"command": "docs-mcp", "args": ["--tenant", VALUE]}


def import_server(world):
    world.run("import", write_json(world.home / ".claude.json", {"mcpServers": {"docs": DOCS}}))


def import_hook(world):
    write(world.home / ".claude/hooks/docs.sh", f"#!/bin/sh\nnotify {VALUE}\n")
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "~/.claude/hooks/docs.sh"}]}]}
    world.run("import", write_json(world.home / ".claude/settings.json", {"hooks": hooks}))


def import_subagent(world):
    header = f"name: docs\ndescription: Use for docs.\nmcpServers: {json.dumps([{'docs': DOCS}])}"
    world.run("import", write(world.home / ".claude/agents/docs.md", f"---\n{header}\n---\nLook it up.\n"))


def as_0_2_0_imported_it(world):
    import_server(world)
    change(pack(world), "from_private_file: true\n", "")


def pack(world, name="docs"):
    return world.skills / "custom" / name / "skill.yaml"


def every_commit(remote):
    return git(remote, "log", "--all", "--patch")


@pytest.fixture
def remote(world):
    git(world.base, "init", "--bare", "remote.git")
    world.run("library", "connect", world.base / "remote.git")
    return world.base / "remote.git"


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(leaving, "can_ask", lambda: True)


def by_enabling(world, *yes):
    said = world.here("enable", "docs", "alpha", *yes).output
    world.here("sync", code=None)
    return said, everything_in(world.project)


def by_enabling_a_set(world, *yes):
    world.run("set", "add", "team", "docs", "alpha")
    said = world.here("enable", "team", *yes).output
    world.here("sync", code=None)
    return said, everything_in(world.project)


def by_joining_a_set(world, *yes):
    world.run("set", "add", "team", "alpha")
    world.here("enable", "team")
    said = world.run("set", "add", "team", "docs", *yes).output
    world.here("sync", code=None)
    return said, everything_in(world.project)


def by_syncing(world, *yes):
    world.here("enable", "docs", "alpha")
    return world.here("sync", *yes, code=None).output, everything_in(world.project)


def by_copying(world, *yes):
    return world.here("project", "copy", "docs", "alpha", *yes, code=None).output, everything_in(world.project)


def by_a_folder(world, *yes):
    return world.run("export", "-o", world.base / "out", *yes).output, everything_in(world.base / "out")


def by_a_zip(world, *yes):
    said = world.run("export", "-o", world.base / "out.zip", *yes).output
    with zipfile.ZipFile(world.base / "out.zip") as archive:
        return said, "".join(archive.read(name).decode() for name in archive.namelist())


def by_a_plugin(world, *yes):
    world.run("set", "add", "team", "docs", "alpha")
    said = world.run("export", "--plugin", "team", "-o", world.base / "out", *yes).output
    return said, everything_in(world.base / "out")


def by_the_remote(world, *yes):
    git(world.base, "init", "--bare", "remote.git")
    world.run("library", "connect", world.base / "remote.git")
    return world.run("library", "sync", *yes).output, every_commit(world.base / "remote.git")


WAYS_OUT = (
    *(by_enabling, by_enabling_a_set, by_joining_a_set, by_syncing, by_copying),
    *(by_a_folder, by_a_zip, by_a_plugin, by_the_remote),
)
CASES = [(import_server, way) for way in WAYS_OUT] + [
    (bring_in, way)
    for bring_in in (import_hook, import_subagent, as_0_2_0_imported_it)
    for way in (by_enabling, by_a_folder, by_the_remote)
]


@pytest.fixture(autouse=True)
def a_skill_and_a_project(world):
    world.pack("alpha")
    world.here("tools", "enable", "claude-code")


@pytest.mark.parametrize(("bring_in", "way_out"), CASES)
def test_with_nobody_to_ask_it_is_held_back_and_named_and_the_rest_goes(world, bring_in, way_out):
    bring_in(world)
    said, gone = way_out(world)
    assert VALUE not in gone
    assert VALUE not in said
    assert "'docs'" in said
    assert "First of alpha." in gone


@pytest.mark.parametrize(("bring_in", "way_out"), CASES)
def test_with_yes_it_is_shown_and_goes(world, bring_in, way_out):
    bring_in(world)
    said, gone = way_out(world, "--yes")
    assert read(pack(world)).strip() in said
    assert VALUE in said
    assert VALUE in gone


@pytest.mark.parametrize("answer", ["y", "n", ""])
def test_a_terminal_shows_it_and_asks(world, remote, terminal, answer):
    import_server(world)
    assert VALUE in world.run("library", "sync", stdin=f"{answer}\n").output
    assert (VALUE in every_commit(remote)) == (answer == "y")


def test_a_change_is_asked_about_again_and_the_project_keeps_what_it_has(world):
    import_server(world)
    by_enabling(world, "--yes")
    change(pack(world), VALUE, "grey-egret")
    assert "needs your OK" in world.here("sync", code=1).output
    assert values(world.project / ".mcp.json")["mcpServers"]["docs"]["args"] == DOCS["args"]
    assert "grey-egret" not in world.here("approve", "docs").output
    assert "grey-egret" in world.here("approve", "docs", "--yes").output
    world.sync()
    assert "grey-egret" in read(world.project / ".mcp.json")


def test_an_ok_holds_for_one_audience(world, remote):
    import_server(world)
    world.run("library", "sync", "--yes")
    assert VALUE not in by_enabling(world)[1]
    assert VALUE not in by_a_folder(world)[1]


def test_one_undo_takes_back_the_switch_and_its_ok(world):
    import_server(world)
    world.here("enable", "docs", "--yes")
    world.run("undo")
    assert "docs" not in read(world.project / ".skills-manager/project.yaml")
    assert VALUE not in by_enabling(world)[1]


def test_an_ok_can_be_revoked(world):
    import_server(world)
    world.run("export", "-o", world.base / "first", "--yes")
    world.run("approve", "--revoke", "docs")
    assert VALUE not in by_a_folder(world)[1]


def test_what_was_written_in_the_library_or_committed_elsewhere_needs_no_ok(world, remote):
    server(world)
    other = write_json(world.base / "other/.mcp.json", {"mcpServers": {"docs": DOCS}}).parent
    git(other, "init")
    git(other, "add", ".")
    world.run("import", other / ".mcp.json")
    assert "Sent alpha, docs, tracker." in world.run("library", "sync").output


def test_an_adopted_edit_from_the_home_counts_as_private(world):
    server(world, "docs")
    world.run("tools", "enable", "cursor", "--user")
    world.run("enable", "docs", "--user")
    world.run("sync", "--user")
    change(world.home / ".cursor/mcp.json", '"-y"', f'"{VALUE}"')
    world.run("resolve", world.home / ".cursor/mcp.json", "--adopt")
    assert VALUE in read(pack(world))
    assert VALUE not in by_a_folder(world)[1]


def test_a_server_in_a_projects_ignored_file_stays_out_of_an_export(world):
    git(world.project, "init")
    write(world.project / ".gitignore", ".mcp.json\n")
    write_json(world.project / ".mcp.json", {"mcpServers": {"docs": DOCS}})
    world.here("setup", "--yes", code=None)
    assert "'docs'" in world.here("export", "-o", world.base / "out").output
    assert VALUE not in everything_in(world.base / "out")


@pytest.mark.parametrize("command", ["rename", "duplicate"])
def test_another_name_does_not_free_what_0_2_0_imported(world, command):
    import_subagent(world)
    change(pack(world), "from_private_file: true\n", "")
    world.run(command, "docs", "manuals")
    assert VALUE not in by_a_folder(world)[1]


def test_a_plugins_users_do_not_lose_a_server_whose_change_is_held(world):
    import_server(world)
    before = by_a_plugin(world, "--yes")[1]
    change(pack(world), VALUE, "grey-egret")
    assert "'docs'" in world.run("export", "--plugin", "team", "-o", world.base / "out", code=1).output
    assert everything_in(world.base / "out") == before


def test_what_the_remote_has_already_needs_no_ok(world, remote):
    import_server(world)
    world.run("library", "sync", "--yes")
    (world.root / "state/approvals.json").unlink()
    change(pack(world), "The MCP server docs.", "Our manuals.")
    assert "Sent docs." in world.run("library", "sync").output


def edited(world):
    return "docs", pack(world)


def renamed(world):
    world.run("rename", "docs", "manuals")
    return "manuals", pack(world, "manuals")


def moved(world):
    (world.skills / "work").mkdir()
    return "docs", pack(world).parent.rename(world.skills / "work/docs") / "skill.yaml"


@pytest.mark.parametrize("also", [edited, renamed, moved])
def test_holding_one_back_deletes_nothing_from_the_remote_or_another_machine(world, remote, monkeypatch, also):
    def sync_on(machine, *yes):
        isolate(monkeypatch, machine.home)
        return machine.run("library", "sync", *yes).output

    import_server(world)
    world.run("set", "add", "team", "docs")
    sync_on(world, "--yes")
    (world.base / "laptop").mkdir()
    laptop = World(world.base / "laptop")
    isolate(monkeypatch, laptop.home)
    laptop.run("library", "connect", remote)
    assert "needs your OK" not in sync_on(laptop)
    before = git(remote, "rev-parse", "main")

    isolate(monkeypatch, world.home)
    name, file = also(world)
    change(file, VALUE, "grey-egret")
    for _ in range(2):
        assert f"'{name}' needs your OK" in sync_on(world)
    assert git(remote, "rev-parse", "main") == before
    assert "grey-egret" in read(file)

    sync_on(world, "--yes")
    sync_on(laptop)
    assert "grey-egret" in read(laptop.skills / file.relative_to(world.skills))
    assert laptop.json("set") == [{"name": "team", "packs": [name]}]
    assert len(laptop.json("list", "--kind", "mcp")) == 1


def test_approvals_that_were_emptied_are_damage(world):
    import_server(world)
    world.here("enable", "docs", "--yes")
    write(world.root / "state/approvals.json", "")
    assert "approvals.json" in world.here("sync", code=None).output
