"""The app shows a private server before it leaves, and its stop never waits for the network."""

from functools import partial

import pytest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from everything_in import everything_in
from kind_packs import write_json
from skills_manager.gui import dialogs, leaving, plugin_export
from stalling_server import stalling
from world import git, read

VALUE = "blue-heron"


@pytest.fixture(autouse=True)
def private_server(world):
    world.pack("alpha")
    servers = {"docs": {"command": "docs-mcp", "args": ["--tenant", VALUE]}}
    world.run("import", write_json(world.home / ".claude.json", {"mcpServers": servers}))
    world.run("set", "add", "team", "alpha", "docs")
    world.here("tools", "enable", "claude-code")
    git(world.base, "init", "--bare", "remote.git")
    world.run("library", "connect", world.base / "remote.git")


def sharing(desk):
    desk.window.open_page("settings")
    desk.settle()
    return desk.window.page("settings").sharing


def answer(desk, lets_go):
    """Returns the text that the dialog showed."""
    desk.settle()
    dialog = QApplication.activeModalWidget()
    text = dialog.findChild(QPlainTextEdit).toPlainText()
    desk.click(dialog.confirm) if lets_go else desk.press("Esc")
    return text


@pytest.mark.parametrize("lets_go", [True, False])
@pytest.mark.parametrize("way", ["remote", "folder", "plugin", "copy"])
def test_each_way_out_shows_the_text_and_follows_the_answer(world, desk, monkeypatch, way, lets_go):
    monkeypatch.setattr(dialogs, "choose_path", lambda parent, title, chosen: chosen(str(world.project)))
    window, card = desk.open(), sharing(desk)
    {
        "remote": card.exchange.click,
        "folder": partial(desk.pick, card.export.menu(), "As folders…"),
        "plugin": partial(plugin_export.ask, window, desk.session, "team"),
        "copy": partial(leaving.copy_in, window, desk.session, ["alpha", "docs"], str(world.project)),
    }[way]()
    assert read(world.skills / "custom/docs/skill.yaml").strip() in answer(desk, lets_go)
    gone = everything_in(world.project) + git(world.base / "remote.git", "log", "--all", "--patch")
    assert (VALUE in gone) == lets_go
    assert "First of alpha." in gone


def test_needs_you_shows_the_text_of_one_that_is_on_in_a_project(world, desk):
    world.here("enable", "docs")
    world.sync(code=1)
    window = desk.open()
    window.open_page("conflicts")
    desk.settle()
    pane = window.page("conflicts").problem
    assert VALUE in pane.to_approve.toPlainText()
    desk.click(pane.approve)
    world.sync()
    assert VALUE in read(world.project / ".mcp.json")


def test_the_stop_does_not_queue_behind_a_server_that_stalls(world, desk, monkeypatch):
    with stalling(monkeypatch) as server:
        server.stand_in_for(world, str(world.base / "remote.git"))
        desk.open()
        sharing(desk).exchange.click()
        desk.until(server.was_called)
        desk.session.stop()
        desk.until(lambda: desk.session.state == "stopped")
        assert not desk.session.idle
    desk.settle()
    assert not desk.session.syncing
