"""A library that lies in a git repository, as in a home of dotfiles."""

import pytest

from agent_files import commit
from world import git, read, write

KEY = f"-----BEGIN PRIVATE KEY-----\n{'A' * 64}\n-----END PRIVATE KEY-----\n"


def offered(world):
    """The names of the packs' files that `git add` would take."""
    paths = git(world.home, "ls-files", "--others", "--exclude-standard", "--", world.skills).splitlines()
    return {path.rpartition("/")[2] for path in paths} - {".gitignore", "skill.yaml", "instructions.md"}


@pytest.fixture
def pack(world):
    """It was there before the home became a repository."""
    world.run("init")
    folder = world.pack(extra={".env": "A=b\n", "data/key [1].txt": KEY, "notes.md": "Notes.\n"})
    write(world.home / ".gitignore", "*\n!*/\n!/.skills-manager/**\n")
    git(world.home, "init")
    world.run("sync")
    return folder


def test_secrets_stay_ignored_whatever_becomes_of_their_pack(world, pack):
    assert offered(world) == {"notes.md"}
    for command in (["rename", "alpha", "beta"], ["undo"]):
        world.run(*command)
        assert offered(world) == {"notes.md"}
    moved = pack.rename(pack.with_name("by-hand"))
    assert ".env" not in offered(world)
    write(moved / "skill.yaml", "broken: [")
    world.run("sync", code=1)
    assert offered(world) == {"notes.md"}


def test_a_harmless_file_of_the_same_name_is_still_delivered(world, pack):
    world.pack("beta", extra={"data/key [1].txt": "No key.\n"})
    world.deliver("beta")
    assert (world.skill("beta").parent / "data/key [1].txt").exists() and "key [1].txt" in offered(world)


def test_the_users_own_lines_stay(world, pack):
    file = world.skills / ".gitignore"
    write(file, "*.log\n" + read(file))
    commit(world.home)
    world.run("remove", "alpha")
    assert read(file).strip() == "*.log"


def test_the_list_stays_off_the_librarys_remote(world, pack):
    git(world.base, "init", "--bare", "remote.git")
    world.run("library", "connect", world.base / "remote.git")
    world.run("library", "sync")
    sent = git(world.base / "remote.git", "log", "--all", "--name-only")
    assert "notes.md" in sent and ".gitignore" not in sent and ".env" not in sent
