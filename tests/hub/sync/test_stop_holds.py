"""The emergency stop, when git brings output back and when a folder lies in a file's place."""

import pytest

from agent_files import commit
from skills_manager.hub.sync import syncing
from world import git, read, write


@pytest.fixture
def committed(world):
    write(world.project / "AGENTS.md", "Ours.\n")
    world.pack(load="always")
    world.deliver()
    commit(world.project)


@pytest.mark.parametrize("is_a_teammates", [False, True])
def test_output_that_git_brings_back_is_reported_and_stopped_again(world, committed, is_a_teammates):
    if is_a_teammates:
        world.run("project", "remove", world.project)
        (world.skills / "custom/alpha").rename(world.base / "alpha")
        world.sync(code=None)
    assert "Stopped" in world.run("stop", code=None).stderr
    assert "skm stop" not in world.run("status", code=None).output
    git(world.project, "checkout", ".")
    syncing.follow()
    assert git(world.project, "status", "--porcelain") == ""
    for command in ("status", "doctor"):
        assert "Run `skm stop` again" in world.run(command, code=1).output
    assert "Stopped" in world.run("stop", code=None).stderr
    assert read(world.project / "AGENTS.md") == "Ours.\n" and not world.skill().exists()
    assert "skm stop" not in world.run("status", code=None).output
    world.run("resume", code=None)
    assert git(world.project, "status", "--porcelain") == ""


STATE = ("ledger.db", "lock", "format", "backups.db", "audit.jsonl", "spare.json", "journal.json", "projects.json")


@pytest.mark.parametrize("name", [*STATE, "approvals.json", "ledger.db-journal"])
def test_a_folder_in_place_of_a_state_file(world, committed, name):
    path = world.root / "state" / name
    path.unlink(missing_ok=True)
    write(path / "inside.txt", "Kept.\n")
    said = world.run("stop").stderr
    assert "Stopped" in said and f"state/{name}:" in said and read(world.project / "AGENTS.md") == "Ours.\n"
    assert [read(file) for file in path.parent.glob(f"{name}.damaged-*/inside.txt")] == ["Kept.\n"]
    world.run("resume")
    assert world.skill().exists()


def test_a_folder_in_place_of_the_projects_lock_file(world, committed):
    path = world.project / ".skills-manager/lock.yaml"
    path.unlink()
    path.mkdir()
    world.run("stop", code=None)
    assert read(world.project / "AGENTS.md") == "Ours.\n" and not world.skill().exists()
