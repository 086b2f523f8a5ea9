from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from skills_manager.gui.palette import Palette


def press(desk, key):
    desk.window.activateWindow()
    desk.until(desk.window.isActiveWindow)
    desk.qtbot.keyClick(desk.window, key, Qt.KeyboardModifier.ControlModifier)
    desk.settle()


def run(desk, text, *keys):
    press(desk, Qt.Key.Key_K)
    (palette,) = [one for one in desk.window.findChildren(Palette) if one.isVisible()]
    desk.qtbot.keyClicks(palette.search, text)
    for key in (*keys, Qt.Key.Key_Return):
        desk.qtbot.keyClick(palette.search, key)
    desk.settle()
    return palette


def test_the_palette_reaches_pages_projects_packs_and_actions(world, desk):
    world.pack("note-a")
    world.pack("note-b")
    world.enable()
    window = desk.open()
    window.packs.search.setText("hides them all")
    run(desk, "activ")
    assert window.page_id == "activity"
    run(desk, "project")
    assert (window.page_id, window.scope_id) == ("packs", world.project.as_posix())
    run(desk, "note-", Qt.Key.Key_Down)
    assert window.packs.list.current == "note-b"
    run(desk, "sync")
    assert world.skill("note-a").exists()
    assert run(desk, "no such thing").nothing.isVisible()


def test_shortcuts_go_to_pages_sync_and_undo(world, desk):
    world.pack()
    world.enable()
    window = desk.open()
    press(desk, Qt.Key.Key_Comma)
    assert window.stack.currentWidget() is window.page("settings")
    press(desk, Qt.Key.Key_F)
    assert window.focusWidget() is window.packs.search
    window.sidebar.pages.setFocus()
    press(desk, Qt.Key.Key_R)
    assert world.skill().exists()
    press(desk, Qt.Key.Key_Z)
    assert not world.skill().exists()


def test_each_number_keeps_the_meaning_that_it_was_released_with(world, desk):
    world.pack()
    world.enable()
    window, reached = desk.open(), []
    for key in "123456789D":
        desk.press(f"Ctrl+{key}")
        reached.append(window.header.title.text())
        if key == "2":
            assert window.packs.grid.isVisible()
        elif key == "4":
            assert isinstance(window.focusWidget(), QLineEdit) and window.page("health").isAncestorOf(
                window.focusWidget()
            )
        elif key == "6":
            sharing = window.page("settings").sharing
            assert sharing.connect_to.hasFocus() and not sharing.export.visibleRegion().isEmpty()
    assert reached == [
        "Packs",
        "Packs",
        "Tools",
        "Health",
        "Health",
        "Settings",
        "Needs you",
        "Activity",
        "Settings",
        "Discover",
    ]
    run(desk, "as a grid")
    assert window.packs.grid.isVisible()
    desk.press("Ctrl+1")
    assert window.packs.list.isVisible()
