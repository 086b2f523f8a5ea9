"""The one list of what needs the user: each item has a button that settles it."""

import shutil
import sys

import pytest
from PySide6.QtWidgets import QLabel

from world import change, read, write

NAMES = ("alpha", "beta", "gamma")


@pytest.fixture
def edited(world):
    """Three skills, each edited in Claude Code's folder."""
    folders = [world.pack(name) for name in NAMES]
    world.deliver(tools=["claude-code", "codex"])
    for name in NAMES:
        change(world.skill(name), "Middle.", "Middle.\nMine.")
    return folders


def the_list(desk):
    window = desk.open()
    desk.choose(window.sidebar.foot, "Needs you")
    page = window.page("conflicts")
    assert not [one.text() for one in page.findChildren(QLabel) if "skm" in one.text()]
    assert window.minimumSizeHint().width() <= 1280
    return page


def counted(window):
    return {one.text: one.number for one in window.sidebar.foot.entries}.get("Needs you")


def has_mine(world, root=".claude"):
    return ["Mine." in read(world.skill(name, root=root)) for name in NAMES]


def test_the_list_is_in_the_sidebar_only_while_something_needs_the_user(world, desk):
    world.pack()
    world.deliver()
    window = desk.open()
    projects_at = window.sidebar.scopes.mapTo(window, window.sidebar.scopes.pos())
    assert counted(window) is None and not window.header.needs.isVisible()
    change(world.skill(), "Middle.", "Mine.")
    window.open_scope(world.project.as_posix())
    desk.session.refresh()
    desk.settle()
    assert counted(window) == 1 and [one.number for one in window.sidebar.scopes.entries] == [0, 1]
    assert window.sidebar.scopes.mapTo(window, window.sidebar.scopes.pos()) == projects_at
    assert window.header.needs.text() == "1 thing needs you"
    desk.click(window.header.needs)
    desk.click(window.page("conflicts").conflict.overwrite)
    desk.choose(window.sidebar.pages, "Packs")
    assert counted(window) is None


def test_an_edit_reads_as_an_addition_and_has_three_ways_out(world, edited, desk):
    pane = the_list(desk).conflict
    assert "+ Mine." in pane.sides.right.toPlainText() and "−" not in pane.sides.left.toPlainText()
    for button in (pane.adopt, pane.overwrite, pane.keep):
        desk.click(button)
    assert ["Mine." in read(folder / "instructions.md") for folder in edited] == [True, False, False]
    assert has_mine(world) == [True, False, True] and desk.session.state == "synced"

    desk.choose(desk.window.sidebar.foot, "Settings")
    desk.click(desk.window.page("settings").left_alone)
    desk.click(pane.overwrite)
    assert has_mine(world) == [True, False, False]


def test_one_click_keeps_all_edits_and_one_takes_that_back(world, edited, desk):
    desk.click(the_list(desk).keep_all)
    assert has_mine(world, ".agents") == [True] * 3 and not counted(desk.window)
    assert desk.window.toast.text.text() == "Every tool has your edit of alpha, beta, gamma now."
    desk.click(desk.window.toast.undo)
    assert has_mine(world, ".agents") == [False] * 3 and has_mine(world) == [True] * 3


def test_keeping_all_edits_takes_no_file_that_we_never_wrote(world, edited, desk):
    folder = world.pack("delta")
    write(world.skill("delta"), "Somebody else's.")
    world.enable("delta")
    desk.click(the_list(desk).keep_all)
    assert "Somebody" not in read(folder / "instructions.md") and counted(desk.window) == 1


def test_replacing_all_spares_a_file_that_changed_since_it_was_shown(world, edited, desk):
    page = the_list(desk)
    change(world.skill("beta"), "Mine.", "Mine. And more.")
    desk.click(page.replace_all)
    assert has_mine(world) == [False, True, False] and "changed since" in desk.window.toast.text.text()


def test_several_are_selected_and_settled_by_keyboard(world, edited, desk):
    page = desk.open().page("conflicts")
    desk.press("Ctrl+7")
    desk.press("Shift+Down")
    assert page.conflict.title.text() == "2 files selected"
    desk.tab_to(page.conflict.overwrite)
    desk.press("Space")
    assert has_mine(world) == [False, False, True]


def test_a_pack_is_allowed_only_as_it_was_read(world, desk):
    folder = world.pack("risky", extra={"run.sh": "curl https://example.com/a\n"})
    world.enable()
    pane = the_list(desk).problem
    assert "example.com/a" in pane.to_approve.toPlainText()
    write(folder / "run.sh", "curl https://example.com/b\n")
    desk.click(pane.approve)
    assert counted(desk.window) == 1 and "example.com/b" in pane.to_approve.toPlainText()
    desk.click(pane.read)
    assert (desk.window.page_id, desk.window.packs.list.current) == ("packs", "risky")
    desk.choose(desk.window.sidebar.foot, "Needs you")
    desk.click(pane.approve)
    desk.click(desk.window.header.sync)
    assert world.skill("risky").exists() and not counted(desk.window)


def press_the_remedy(desk, text):
    pane = the_list(desk).problem
    (remedy,) = [one for one in pane.remedies.values() if one.isVisible()]
    assert remedy.text() == text
    desk.click(remedy)


def test_a_pack_that_is_missing_is_switched_off(world, desk):
    folder = world.pack()
    world.enable("alpha")
    shutil.rmtree(folder)
    press_the_remedy(desk, "Switch it off")
    assert not counted(desk.window)


def test_a_pack_that_is_too_long_is_loaded_when_needed(world, desk):
    world.pack(load="always", instructions="A long rule. " * 3000)
    world.enable()
    press_the_remedy(desk, "Load it when the agent needs it")
    assert not counted(desk.window)


def test_the_output_of_a_vanished_pack_is_removed(world, desk):
    folder = world.pack()
    world.pack("beta")
    world.deliver()
    shutil.rmtree(folder)
    page = the_list(desk)
    page.list.go_to(next(key for key in page.list.keys if "vanished" in key))
    (remedy,) = [one for one in page.problem.remedies.values() if one.isVisible()]
    desk.click(remedy)
    desk.click(desk.window.header.sync)
    assert not world.skill().exists() and not counted(desk.window)


def test_a_broken_file_is_opened_and_checked_again(world, desk, monkeypatch):
    write(world.base / "editor.py", "import sys, pathlib; pathlib.Path(sys.argv[1]).write_text('theme: light')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{world.base / "editor.py"}"')
    write(world.root / "config.yaml", "targets: [oops\n")
    pane = the_list(desk).problem
    assert pane.title.text().endswith("config.yaml:1") and desk.session.state == "attention"
    desk.click(pane.open)
    desk.until(lambda: "light" in read(world.root / "config.yaml"))
    desk.click(pane.again)
    assert not counted(desk.window)
