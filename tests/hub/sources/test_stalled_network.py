"""No command holds the lock while it waits for a server, so the emergency stop works at once."""

import shutil
import subprocess

import pytest

from stalling_server import stalling
from world import SKM, git, wait_for, write


@pytest.fixture
def source(world):
    """A repository that a pack was added from, and that a project has locked."""
    folder = write(world.base / "source/tip/SKILL.md", "---\ndescription: Use for tips.\n---\nTip.\n").parent.parent
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Tip")
    world.run("add", folder.as_uri(), "--all")
    world.deliver("tip", tools=["claude-code"])
    return folder.as_uri()


@pytest.mark.parametrize(
    "command", ["library connect URL", "library sync", "add URL", "update", "install", "source add URL"]
)
def test_the_stop_does_not_wait_for_a_server(world, source, monkeypatch, command):
    if command == "library sync":
        world.run("library", "connect", source)
    if command == "install":
        shutil.rmtree(next(world.skills.glob("*/tip")))
    with stalling(monkeypatch) as server:
        server.stand_in_for(world, source)
        words = [server.url if word == "URL" else word for word in command.split()]
        waiting = subprocess.Popen([*SKM, *words], cwd=world.project, stderr=subprocess.DEVNULL)
        wait_for(server.was_called)
        world.run("stop", code=None)  # 1 where a locked pack is missing
        is_still_waiting = waiting.poll() is None
    waiting.wait()
    assert is_still_waiting
    assert not world.skill("tip").exists()
