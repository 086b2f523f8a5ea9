"""Everyday jobs from the Packs page, each within its count of clicks, and again by keyboard."""

import pytest
from PySide6.QtCore import QPoint
from tests.gui.test_editor import shown
from tests.kind_packs import at_home, write_json

from skills_manager.gui.pages.import_dialog import ImportDialog
from skills_manager.gui.pages.pack_projects import ChooseProjects

by_mouse_and_keyboard = pytest.mark.parametrize("by_mouse", [True, False], ids=["mouse", "keyboard"])


@pytest.fixture
def clicks(desk, monkeypatch):
    """Each widget that has been clicked."""
    clicked, click = [], desk.click
    monkeypatch.setattr(desk, "click", lambda widget, point=None: (clicked.append(widget), click(widget, point)))
    return clicked


def use(desk, by_mouse, control):
    if by_mouse:
        desk.click(control, QPoint(8, control.height() // 2))
    else:
        desk.tab_to(control)
        desk.press("Space")


def getting(packs, key):
    return [badge.tool.id for badge in packs.lines.line(key).badges if not badge.why_not]


@by_mouse_and_keyboard
def test_switch_a_pack_on_for_a_project_and_see_which_tools_got_it(world, desk, clicks, by_mouse):
    world.pack()
    world.pack("beta", tools=["claude-code"])
    world.deliver("alpha", tools=["claude-code", "codex"])
    window = desk.open(watch=True)
    if by_mouse:
        desk.choose(window.sidebar.scopes, "project")
        desk.flip(window.packs.list, "beta")
    else:
        desk.tab_to(window.sidebar.scopes)
        desk.press("End")
        desk.tab_to(window.packs.list)
        desk.press("Down")
        desk.press("Space")
    assert len(clicks) == 2 * by_mouse
    assert world.skill("beta").exists() and not world.skill("beta", root=".agents").exists()
    assert getting(window.packs, "beta") == ["claude-code"] and window.packs.lines.line("beta").state is None


@by_mouse_and_keyboard
def test_move_a_pack_from_everywhere_to_two_projects(world, desk, clicks, by_mouse):
    world.pack()
    world.pack("beta")
    world.run("tools", "enable", "claude-code", "--user")
    world.run("enable", "beta", "--user")
    projects = [world.base / name for name in ("one", "two", "three")]
    for project in projects:
        project.mkdir()
        world.run("project", "add", project)
    world.run("sync")
    packs = desk.open(watch=True).packs
    if by_mouse:
        desk.click(packs.list.viewport(), packs.list.switch_of("beta").center() + QPoint(100, 0))
    else:
        desk.tab_to(packs.list)
        desk.press("Down")
    use(desk, by_mouse, packs.details.facts.projects)
    dialog = shown(desk.window, ChooseProjects)
    dialog.activateWindow()
    desk.until(dialog.isActiveWindow)
    for project in projects[:2]:
        use(desk, by_mouse, dialog.boxes[project.as_posix()])
    use(desk, by_mouse, dialog.confirm)
    assert len(clicks) == 5 * by_mouse

    def has_it():
        return [(place / ".claude/skills/beta").exists() for place in (world.home, *projects)]

    desk.until(lambda: has_it() == [False, True, True, False])
    assert set(desk.settle().packs.details.facts.on.text().split(", ")) == {"one", "two"}
    desk.press("Ctrl+Z")
    desk.until(lambda: has_it() == [True, False, False, False])


@by_mouse_and_keyboard
def test_give_a_server_that_one_tool_has_to_the_others(world, desk, clicks, by_mouse):
    world.pack()
    world.run("tools", "enable", "claude-code", "codex", "cursor", "--user")
    world.run("sync", "--user")
    write_json(world.home / ".cursor/mcp.json", {"mcpServers": {"tracker": {"command": "tracker-mcp"}}})
    packs = desk.open(watch=True).packs
    use(desk, by_mouse, packs.import_bar.review)
    dialog = shown(desk.window, ImportDialog)
    dialog.activateWindow()
    desk.until(dialog.isActiveWindow)
    use(desk, by_mouse, dialog.confirm)
    assert len(clicks) == 2 * by_mouse
    assert [(at_home(world, tool) or {}).get("command") for tool in ("claude-code", "codex")] == ["tracker-mcp"] * 2
    assert getting(packs, "tracker") == ["claude-code", "codex", "cursor"]


def test_the_first_switch_in_a_project_reaches_its_tools_and_is_one_undo(world, desk):
    world.pack()
    world.run("tools", "enable", "claude-code", "--project", world.project)
    desk.open(watch=True)
    desk.session.switch({world.project.as_posix(): ["alpha"]}, True)
    desk.settle()
    assert (world.project / ".claude/skills/alpha/SKILL.md").is_file()
    desk.session.undo()
    desk.settle()
    assert not (world.project / ".claude/skills/alpha").exists()
    assert "alpha" not in desk.session.overview.scopes[world.project.as_posix()].on
