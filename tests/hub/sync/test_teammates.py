"""A teammate with an empty home and a clone."""

import pytest

from team_repository import commit, status, with_two_packs
from world import World, change, git, isolate, read, write


@pytest.fixture
def own(world):
    return with_two_packs(world)


@pytest.fixture
def mate(world, monkeypatch):
    def arrive():
        (world.base / "mate").mkdir()
        git(world.base / "mate", "clone", world.project, "project")
        isolate(monkeypatch, (other := World(world.base / "mate")).home)
        return other

    return arrive


def test_committed_output_of_a_held_pack_is_in_sync(world, own, mate):
    write(own.with_name("get.sh"), "curl https://example.com\n")
    world.here("approve", "team")
    world.here("disable", "alpha")
    world.sync()
    commit(world.project)
    other = mate()
    assert other.sync()["changes"] == [] and status(other.project) == ""
    assert "team" not in other.here("prompt", "team").stdout
    other.here("tools", "enable", "kiro")
    assert "needs your OK" in other.here("sync", code=1).stderr and not (other.project / ".kiro").exists()


def test_a_teammates_pack_of_the_same_id_is_not_replaced(world, own, mate):
    other = mate()
    other.pack(instructions="Quite another.\n")
    assert "teammate's 'alpha'" in other.here("sync", code=1).stderr and status(other.project) == ""
    other.here("enable", "alpha")
    other.sync()
    assert "Quite another." in read(other.skill())


def test_one_members_output_dir_holds_for_all(world, own, mate, monkeypatch):
    world.here("disable", "alpha")
    world.run("config", "output_dir.codex", "{project}/docs/AGENTS.md")
    world.sync()
    commit(world.project)
    other = mate()
    other.sync()
    assert status(other.project) == "" and "Line 1." in read(other.project / "docs/AGENTS.md")
    isolate(monkeypatch, world.home)
    world.run("config", "output_dir.codex", "")
    world.sync()
    assert not (world.project / "docs").exists()


def test_a_lock_file_cannot_move_output_out_of_the_project(world, own):
    change(world.project / ".skills-manager/lock.yaml", "packs:", 'output_dirs: {"codex": "{project}/../x.md"}\npacks:')
    world.sync()
    assert not (world.base / "x.md").exists()


def test_the_stop_covers_the_clone_that_you_stand_in(world, own, mate, monkeypatch):
    other = mate()
    monkeypatch.chdir(other.project)
    assert "Stopped" in other.run("stop").stderr and read(other.project / "AGENTS.md") == "Ours.\n"
    other.run("resume")
    assert status(other.project) == ""
