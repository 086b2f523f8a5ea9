import pytest
from PySide6.QtWidgets import QCheckBox

from skills_manager.gui.dialogs import Dialog
from tool_homes import call, claude_log
from world import read

LONG = "Use when the long task comes. " + "It has much more to say than anyone needs. " * 12


@pytest.mark.parametrize(("action", "uses"), [("disable", 0), ("route", 1), ("compress", 3)])
def test_the_button_saves_what_the_advice_promises(world, desk, action, uses):
    for number in range(32):
        world.pack(f"p{number}", description=LONG)
    world.deliver(tools=["claude-code"])
    calls = (call(f"p{number}", f"{number}-{mark}") for number in range(32) for mark in range(uses))
    claude_log(world, *calls, call("other", "first"), call("other", "last", day=20))
    before = world.json("health", "--project", world.project)
    (advice,) = before["advice"]
    window = desk.open(watch=True)
    desk.choose(window.sidebar.scopes, "project")
    desk.choose(window.sidebar.pages, "Health")
    desk.click(window.page("health").overview.advice.cards[0].button)
    if action != "disable":
        dialog = window.findChild(Dialog)
        assert [box.isChecked() for box in dialog.findChildren(QCheckBox)] == [True] * (action == "route")
        desk.click(dialog.confirm)
    desk.until(lambda: not world.skill("p9").exists() or read(world.skill("p9")).count("anyone") < 12)
    desk.settle()
    after = world.json("health", "--project", world.project)
    saved = before["tokens"] - after["tokens"]
    assert not after["advice"]
    assert advice["action"] == action and saved == pytest.approx(advice["saves"], rel=0.1)
    assert ("installed" in world.here("hook").stdout) == (action == "route")
