import shutil

import pytest

from skills_manager.hub.sync import syncing
from world import change, files, git, read, tree, write


def outside(world):
    """All that the tools see."""
    home = {name: item for name, item in tree(world.home).items() if "ache" not in name and item[0] is not None}
    return home, tree(world.project)


@pytest.fixture
def before(world):
    """Everything that we can deliver is delivered. This is how it was before."""
    git(world.project, "init")
    write(world.project / "AGENTS.md", "# Ours\n\nBe kind.\n")
    write(world.project / ".gitignore", "*.log\n")
    write(world.home / ".claude/settings.json", '{"model": "opus"}\n')
    write(world.home / ".claude/skills/mine/SKILL.md", "---\nname: mine\ndescription: Mine.\n---\nMine.\n")
    was = outside(world)
    world.pack(extra={"scripts/a.txt": "a"})
    world.pack("base", group="core")
    world.pack("private")
    world.enable("alpha")
    world.here("enable", "private", "--personal")
    settings = world.project / ".skills-manager/project.yaml"
    write(settings, read(settings) + "gitignore: true\n")
    for scope in (["--user"], ["--project", world.project]):
        for tool in ("claude-code", "codex", "gemini-cli"):
            world.run("hook", "install", tool, *scope)
            world.run("mcp", "install", tool, *scope)
    world.run("autostart", "on")
    world.run("sync")
    assert all("skills-manager" in read(world.project / name) for name in (".git/info/exclude", ".gitignore"))
    return was


def test_everything_goes_and_one_undo_brings_it_back(world, before):
    delivered, kept = outside(world), (tree(world.skills), tree(world.project / ".skills-manager"))
    world.run("uninstall", "--yes")
    assert outside(world) == before
    assert (tree(world.skills), tree(world.project / ".skills-manager")) == kept
    assert "nothing to remove" in world.run("uninstall", "--yes").stderr
    world.run("undo")
    assert outside(world) == delivered


def test_it_asks_first(world, before):
    delivered = outside(world)
    assert "--yes" in world.run("uninstall", code=2).stderr
    listed = world.run("uninstall", "--dry-run", "--yes").stdout
    assert outside(world) == delivered and "AGENTS.md" in listed
    assert world.run("uninstall", "--yes").stdout == listed


def test_the_watcher_puts_nothing_back_but_a_sync_does(world, before):
    world.run("uninstall", "--yes")
    world.pack(instructions="Changed.\n")
    syncing.follow()
    assert outside(world) == before
    world.run("sync")
    assert "Changed." in read(world.skill())


def test_after_an_undo_the_watcher_follows_again(world, before):
    world.run("uninstall", "--yes")
    world.run("undo")
    world.pack(instructions="Changed.\n")
    syncing.follow()
    assert "Changed." in read(world.skill())


def test_resume_does_not_bring_back_what_was_uninstalled(world, before):
    world.run("stop")
    world.run("uninstall", "--yes")
    world.run("resume")
    assert not world.skill().exists()


def test_edits_stay_and_are_reported(world, before):
    change(world.skill(), "Middle.", "My own words.")
    change(world.project / "AGENTS.md", "Use when alpha", "Never when alpha")
    said = world.run("uninstall", "--yes", code=1).stderr
    assert "alpha/SKILL.md" in said and "AGENTS.md" in said
    assert "My own words." in read(world.skill()) and "Never when" in read(world.project / "AGENTS.md")
    assert not world.skill(root=".agents").exists()


def test_broken_settings_and_a_lost_library_stop_nothing_else(world, before):
    write(world.project / ".skills-manager/project.yaml", "packs: [\n")
    shutil.rmtree(world.skills)
    assert "project.yaml" in world.run("uninstall", "--yes", code=1).stderr
    assert outside(world)[0] == before[0] and not world.skill().exists()


def test_without_the_ledger_headers_say_what_is_ours(world):
    world.pack()
    world.deliver()
    (world.root / "state/ledger.db").unlink()
    world.run("uninstall", "--yes")
    assert files(world.project) == []
