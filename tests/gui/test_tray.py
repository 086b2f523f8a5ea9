import pytest
from PySide6.QtCore import Qt

from skills_manager.gui import icons
from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.tray import Tray
from skills_manager.hub.sync import patrol, watcher
from skills_manager.hub.types import Problem
from world import change, read, write


@pytest.fixture
def tray(world, desk):
    """Its notifications are collected, since no desktop is here to show them."""
    world.pack(extra={"notes.md": "Old.\n"})
    world.deliver(tools=["claude-code"])
    desk.open(watch=True).hide()
    made = Tray(desk.session, desk.window)
    made.notified = []
    made.showMessage = lambda title, text, icon: made.notified.append(text)
    return made


def test_each_state_has_an_icon_of_its_own(desk):
    states = ("synced", "working", "pending", "attention", "paused", "stopped")
    assert len({bytes(image.constBits()) for image in [icons.app_icon(s).pixmap(16).toImage() for s in states]}) == 6


def test_a_new_conflict_notifies_once_and_a_clean_sync_never(world, desk, tray):
    world.pack(instructions="Second.\n")
    desk.until(lambda: "Second." in read(world.skill()) and desk.session.idle)
    assert tray.notified == []
    change(world.skill(), "Second.", "Mine.")
    world.pack(instructions="Third.\n")
    desk.until(lambda: tray.notified)
    desk.pick(tray.menu, "Sync all")
    assert tray.notified == ["alpha was edited outside the app. Click to see the edit and keep it everywhere."]
    world.pack("beta", load="sometimes")
    desk.until(lambda: len(tray.notified) == 2)
    assert tray.notified[1] == "1 new conflict or problem needs you."
    tray.messageClicked.emit()
    assert desk.window.isVisible() and desk.window.page_id == "conflicts"


def test_a_failure_notifies_once(desk, tray):
    for _ in range(2):
        desk.session.fail(Problem("Changes can't be watched."))
        desk.settle()
    assert tray.notified == ["Something needs your attention."]


def test_while_paused_edits_wait(world, desk, tray):
    desk.pick(tray.menu, "Pause the watcher")
    world.pack(instructions="Second.\n")
    desk.until(lambda: desk.session.overview.scopes[world.project.as_posix()].report.changes and desk.session.idle)
    assert tray.toolTip().endswith("Paused") and "Second." not in read(world.skill())
    desk.pick(tray.menu, "Pause the watcher")
    assert "Second." in read(world.skill())


@pytest.fixture
def edited(world, desk, monkeypatch, request):
    """An agent has edited Claude Code's copy of alpha while the window is closed, and the tray has noticed."""
    monkeypatch.setattr(watcher, "HEALTH_CHECK", 0.1)
    monkeypatch.setattr(patrol, "PAUSE", 0.1)
    tray = request.getfixturevalue("tray")
    world.run("tools", "enable", "codex", "--project", world.project)
    desk.until(lambda: world.skill(root=".agents").exists() and desk.session.idle)
    change(world.skill(), "Middle.", "Learnt by the agent.")
    desk.until(lambda: tray.notified and desk.session.idle)
    assert tray.notified == ["alpha was edited outside the app. Click to see the edit and keep it everywhere."]
    return tray


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_an_agents_edit_is_kept_everywhere_in_two_clicks_from_the_notice(world, desk, edited, by):
    edited.messageClicked.emit()  # the first: the desktop draws the notice, and tells us of a click or a key
    (dialog,) = [one for one in desk.window.findChildren(Dialog) if one.isVisible()]
    assert dialog.confirm.text() == "Keep this edit everywhere" and not desk.window.isVisible()
    if by == "mouse":
        desk.click(dialog.confirm)
    else:
        desk.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    desk.settle()
    assert "Learnt by the agent." in read(world.skill(root=".agents")) and desk.session.state == "synced"


def test_the_menu_keeps_an_edit_of_several_files_and_takes_that_back(world, desk, edited):
    write(world.skill().parent / "notes.md", "New.\n")
    desk.until(lambda: len(desk.session.overview.conflicts) == 2 and desk.session.idle)
    desk.pick(edited.menu, "Keep this edit everywhere")
    assert read(world.skill(root=".agents").parent / "notes.md") == "New.\n"
    desk.pick(edited.menu, "Undo the last change")
    assert "Learnt" in read(world.skill()) and "Learnt" not in read(world.skill(root=".agents"))


def test_sets_and_recent_packs_come_first_and_no_ranges(world, desk):
    for number in range(30):
        world.pack(f"p{number:02}")
    world.run("set", "add", "web", "p01", "p02")
    world.deliver("p07", tools=["claude-code"])
    desk.open(watch=True)
    tray, project = Tray(desk.session, desk.window), world.project.name
    desk.settle()
    tray.menu.aboutToShow.emit()
    assert [one.text() for one in tray.menu.actions() if one.text()][1:3] == ["Set: web", f"p07 · {project}"]
    desk.pick(tray.menu, "Set: web", project)
    desk.pick(tray.menu, f"p07 · {project}")
    desk.pick(tray.menu, project, "All packs", "p25 … p29", "p29")
    assert sorted(path.name for path in world.skill().parent.parent.iterdir()) == ["p01", "p02", "p29"]
