"""What is around the pages: the sidebar, the header and the toast."""

import json

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from skills_manager.gui.labels import ago
from skills_manager.hub.types import Problem
from world import write


def test_the_sidebar_has_six_pages_and_the_header_picks_the_project(world, desk):
    world.pack()
    world.deliver()
    window = desk.open()
    sidebar, header = window.sidebar, window.header
    pages = [one.text for one in (*sidebar.pages.entries, *sidebar.foot.entries)]
    assert pages == ["Packs", "Discover", "Tools", "Health", "Activity", "Settings"]
    assert [one.text for one in sidebar.scopes.entries] == ["Everywhere", "project"]
    desk.choose(sidebar.pages, "Tools")
    assert (header.title.text(), header.scope.text().strip()) == ("Tools", "Everywhere")
    desk.pick(header.scope.menu(), "project")
    assert (window.page_id, window.page("tools").scope_id) == ("tools", world.project.as_posix())
    assert header.state.text() == "In sync, just now"
    desk.choose(sidebar.foot, "Settings")
    assert not header.scope.isVisible()


def test_how_long_ago():
    assert [ago(seconds) for seconds in (59, 60, 150, 7300)] == [
        "just now",
        "1 minute ago",
        "2 minutes ago",
        "2 hours ago",
    ]


def test_no_message_moves_a_button(world, desk):
    world.pack()
    world.enable()
    window = desk.open()
    buttons = [one for one in window.findChildren(QPushButton) if one.isVisible()]
    before = [one.mapTo(window, QPoint()) for one in buttons], window.stack.geometry()
    desk.session.said.emit("A long result. " * 30, True, 1)
    desk.session.notices.append(Problem("It was repaired."))
    desk.session.noticed.emit()
    desk.session.stop()
    desk.settle()
    assert ([one.mapTo(window, QPoint()) for one in buttons], window.stack.geometry()) == before
    toast, notice, stop = messages = window.toast, window.notice_bar, window.stop_bar
    assert all(one.isVisible() and one.parentWidget().rect().contains(one.geometry()) for one in messages)
    assert stop.geometry().bottom() < notice.y() and notice.geometry().bottom() < toast.y()

    desk.click(stop.dismiss)
    desk.session.refresh()
    assert not desk.settle().stop_bar.isVisible() and window.header.state.text() == "Skills are stopped"
    desk.click(window.header.resume)
    assert not desk.session.overview.stopped


def test_the_toast_is_undone_and_dismissed_by_keyboard(world, desk):
    world.pack()
    world.enable()
    window = desk.open()
    desk.press("Ctrl+R")
    before = window.focusWidget()
    desk.press("F6")
    window.toast.timer.timeout.emit()
    assert world.skill().exists() and window.toast.undo.hasFocus()
    desk.press("Return")
    assert not world.skill().exists() and window.focusWidget() is before
    desk.press("F6")
    desk.press("Esc")
    assert not window.toast.isVisible() and window.focusWidget() is before


def test_adding_a_project_offers_the_recent_ones_and_then_a_folder(world, desk):
    world.pack()
    world.enable()
    (shop := world.base / "shop").mkdir()
    write(world.home / ".claude.json", json.dumps({"projects": {str(shop): {}, str(world.project): {}}}))
    window = desk.open()
    desk.press("Ctrl+O")
    menu = QApplication.activePopupWidget()
    offered = [one.text().partition(" · ")[0] for one in menu.actions() if one.isEnabled() and one.text()]
    assert offered == ["shop", "Choose a folder…"]
    desk.press("Return")
    assert window.scope_id == shop.as_posix()
    desk.click(window.sidebar.add_project)
    window.findChild(QFileDialog).reject()
