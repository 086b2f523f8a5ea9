import os
import shutil
import time

import pytest
from tests.kind_packs import USER_SERVERS, at_home, everywhere, server, values, write_json
from tests.world import read, write

from skills_manager.sync import replacing, tool_lock


@pytest.fixture
def settings(world, monkeypatch):
    """Cline's file, with a server of the user's and one of ours."""
    monkeypatch.setattr(tool_lock, "WAIT_SECONDS", 0.1)
    path = write_json(world.home / USER_SERVERS["cline"][0], {"mcpServers": {"mine": {"command": "mine"}}})
    server(world)
    everywhere(world, "tracker", tools=["cline"])
    return path


def lock_as_cline(settings):
    return write(settings.with_name(f"{settings.name}.lock") / "owner.1.2.3", "1.2.3").parent


def once_we_wait(monkeypatch, action):
    monkeypatch.setattr(tool_lock, "WAIT_SECONDS", 30)
    monkeypatch.setattr(tool_lock, "_clear_if_abandoned", lambda lock: action())


@pytest.mark.parametrize("command", ["sync", "undo RUN", "stop", "uninstall --yes", "mcp install cline"])
def test_nothing_is_written_while_cline_holds_its_lock(world, settings, command):
    server(world, server={"command": "bunx" if command == "sync" else "npx", "args": ["-y", "tracker-mcp"]})
    command = command.replace("RUN", str(world.json("log")[0]["id"]))
    before, lock = read(settings), lock_as_cline(settings)
    assert "holds its lock" in world.run(*command.split(), code=1).output
    assert read(settings) == before
    assert sorted(path.name for path in settings.parent.rglob("*")) == [settings.name, lock.name, "owner.1.2.3"]
    shutil.rmtree(lock)
    world.run(*command.split())
    assert read(settings) != before
    assert os.listdir(settings.parent) == [settings.name]


def test_we_wait_for_cline_to_finish(world, settings, monkeypatch):
    server(world, server={"command": "bunx"})
    lock = lock_as_cline(settings)
    once_we_wait(monkeypatch, lambda: shutil.rmtree(lock))
    world.run("sync")
    assert at_home(world, "cline") == {"command": "bunx"}


def test_what_cline_saved_while_we_waited_stays(world, settings, monkeypatch):
    server(world, server={"command": "bunx"})
    lock = lock_as_cline(settings)

    def finish():
        write_json(settings, {"mcpServers": values(settings)["mcpServers"] | {"new": {"command": "new"}}})
        shutil.rmtree(lock)

    once_we_wait(monkeypatch, finish)
    assert "changed while this ran" in world.run("sync", code=1).output
    world.run("sync")
    assert (at_home(world, "cline", "new"), at_home(world, "cline")) == ({"command": "new"}, {"command": "bunx"})
    assert os.listdir(settings.parent) == [settings.name]


def test_an_abandoned_lock_is_cleared(world, settings, monkeypatch):
    monkeypatch.setattr(tool_lock, "WAIT_SECONDS", 30)
    server(world, server={"command": "bunx"})
    os.utime(lock_as_cline(settings), (time.time() - 11,) * 2)
    world.run("sync")
    assert os.listdir(settings.parent) == [settings.name]


def test_our_lock_names_its_owner_and_goes_when_the_write_fails(world, settings, monkeypatch):
    server(world, server={"command": "bunx"})
    owners, put = [], replacing.put

    def fail(step, *arguments):
        if step.path.endswith(settings.name):
            owners.extend(os.listdir(f"{step.path}.lock"))
            raise PermissionError(13, "Permission denied")
        put(step, *arguments)

    monkeypatch.setattr(replacing, "put", fail)
    world.run("sync", code=1)
    assert [name.split(".")[:2] for name in owners] == [["owner", str(os.getpid())]]
    assert os.listdir(settings.parent) == [settings.name]
