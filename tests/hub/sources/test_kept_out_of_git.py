"""Whole packs that their owner keeps out of git stay off the library's remote."""

import pytest

from world import files, git, write


def on_remote(world):
    git(world.base, "init", "--bare", "remote.git")
    world.run("library", "connect", world.base / "remote.git")
    said = world.run("library", "sync").stderr
    return git(world.base / "remote.git", "ls-tree", "-r", "--name-only", "main"), said


@pytest.mark.parametrize(("line", "is_sent"), [("skills/custom/mine/", False), ("mine", False), ("skills/", True)])
def test_a_pack_that_the_library_ignores(world, line, is_sent):
    world.pack(), world.pack("mine")
    write(world.root / ".gitignore", f"{line}\n")
    names, said = on_remote(world)
    assert "alpha" in names and ("mine" in names, "Not sent" in said) == (is_sent, not is_sent)


def test_a_skill_that_its_project_ignored(world):
    world.pack()
    git(world.project, "init")
    write(world.project / ".gitignore", ".claude/\n")
    write(world.project / ".claude/skills/mine/SKILL.md", "---\ndescription: Use when.\n---\nMine.\n")
    write(world.project / ".claude/skills/mine/cookies.txt", "session")
    world.here("import")
    assert "mine" not in on_remote(world)[0]


def test_more_secrets_and_copies(world):
    der = bytes.fromhex("308204be020100300d06092a864886f70d0101010500")
    extra = {
        "credentials.json": "{}",
        ".dev.vars": "A=1",
        "der.key": der,
        "a (conflict 2026-12-31).md": "x",
        "b.key": "x",
    }
    world.pack(extra=extra), world.pack("alpha (1)")
    assert "conflict copy" in world.run("list", code=1).stderr
    world.deliver(tools=["claude-code"], code=1)
    assert files(world.project) == [".claude/skills/alpha/SKILL.md", ".claude/skills/alpha/b.key"]
