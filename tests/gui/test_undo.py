"""Take back the last thing I did: one click, or one key."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from world import read, tree

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def said(world, desk):
    """The window is open and watching, with alpha delivered everywhere. Gives what it tells the user."""
    world.pack()
    world.pack("beta")
    world.run("tools", "enable", "claude-code", "codex", "--user")
    world.run("enable", "alpha", "--user")
    world.run("sync")
    texts = []
    desk.session.said.connect(lambda text, *_: texts.append(text))
    desk.open(watch=True).activateWindow()
    desk.until(desk.window.isActiveWindow)
    return texts


def delivered(world):
    return sorted(path.name for path in (world.home / ".claude/skills").glob("*"))


def after_the_watcher(desk):
    desk.qtbot.wait(400)
    desk.settle()


def press_undo(desk):
    desk.qtbot.keyClick(desk.window, Qt.Key.Key_Z, CTRL)
    after_the_watcher(desk)


def test_one_click_takes_back_a_switch_and_its_sync(world, desk, said):
    desk.flip(desk.window.packs.list, "beta")
    assert said == ["Switched on beta everywhere, for Claude Code and OpenAI Codex."] and delivered(world) == [
        "alpha",
        "beta",
    ]
    (undo,) = [one for one in desk.window.findChildren(QPushButton) if one.isVisible() and one.text().strip() == "Undo"]
    desk.click(undo)
    after_the_watcher(desk)
    assert said[-1] == "Took back: Switched on beta everywhere, for Claude Code and OpenAI Codex."
    assert delivered(world) == ["alpha"] and desk.session.state == "synced"


def test_each_press_of_the_key_takes_back_one_more(world, desk, said):
    desk.flip(desk.window.packs.list, "beta")
    desk.flip(desk.window.packs.list, "alpha")
    assert delivered(world) == ["beta"]
    press_undo(desk)
    assert delivered(world) == ["alpha", "beta"]
    press_undo(desk)
    assert delivered(world) == ["alpha"] and desk.session.state == "synced"


def test_a_change_that_the_watcher_delivered_is_one_press_and_one_row(world, desk, said):
    copy = world.home / ".claude/skills/alpha/SKILL.md"
    before = tree(world.skills), read(copy)
    world.run("bump", "alpha", "major")
    desk.until(lambda: read(copy) != before[1])
    press_undo(desk)
    assert (tree(world.skills), read(copy)) == before
    desk.window.open_page("activity")
    page = desk.settle().page("activity")
    titles = []
    for key in page.list.keys[:3]:
        page.list.go_to(key)
        titles.append(page.title.text())
    assert titles == ["Took back: Version raised: alpha", "Version raised: alpha", "Synced: alpha"]
