"""What the user must not miss: a repair of the state, and a file that the emergency stop left."""

from functools import partial

import pytest

from skills_manager.gui.session import Session
from skills_manager.gui.window import Window
from skills_manager.hub.app import overview
from skills_manager.hub.types import Paths
from world import change, read, write

RESTORED = "projects.json: It was damaged or missing"


@pytest.fixture(autouse=True)
def delivered(world):
    world.pack(instructions="Original text.\n")
    world.deliver(tools=["claude-code"])


def damage_the_state():
    with open(Paths.current().projects, "w"):
        pass


def times_told(window):
    return window.notice_bar.text.text().count(RESTORED) if window.notice_bar.isVisible() else 0


def test_damage_found_at_the_start_is_told_once(world, desk):
    damage_the_state()
    window = desk.open(watch=True)
    assert times_told(window) == 1
    desk.click(window.header.sync)
    assert times_told(window) == 1 and window.toast.isVisible()
    desk.click(window.notice_bar.dismiss)
    desk.session.refresh()
    assert times_told(desk.settle()) == 0 and "damaged" not in world.run("status").stderr


def test_a_notice_outlives_a_stale_overview_and_the_next_result(desk):
    window, drawn = desk.open(), []
    desk.session.changed.connect(lambda: drawn.append(1))
    damage_the_state()
    desk.session.refresh()
    desk.session.read(None, lambda _: desk.session.do(partial(len, ""), "Done."))  # while the overview is being read
    desk.settle()
    assert drawn == [1] and window.toast.text.text() == "Done." and times_told(window) == 1


def test_a_notice_is_told_though_the_settings_are_broken(world, desk):
    damage_the_state()
    overview.overview()  # repairs it and tells nobody, as the hook would
    write(world.skills.parent / "config.yaml", "theme: [")
    window = desk.open()
    assert desk.session.overview.problems and not desk.session.overview.scopes and times_told(window) == 1


def test_a_notice_is_told_though_the_overview_crashes(desk, monkeypatch):
    damage_the_state()
    window, crashes = desk.window, []
    overview.overview()
    desk.session.crashed.connect(crashes.append)
    monkeypatch.setattr(overview, "overview", partial(int, "no number"))
    desk.open()
    assert crashes and times_told(window) == 1


def test_the_stop_names_an_edited_file_for_as_long_as_it_is_there(world, desk, qtbot):
    edited = world.project / ".claude/skills/alpha/SKILL.md"
    change(edited, "Original", "Edited")
    window = desk.open()
    desk.session.stop()
    desk.settle()
    assert "Edited" in read(edited) and "alpha/SKILL.md" in window.toast.text.text()
    assert "alpha/SKILL.md" in window.stop_bar.text.text() and "All skills" not in window.stop_bar.text.text()

    restarted = Session()
    qtbot.addWidget(second := Window(restarted))
    restarted.start(watch=False)
    desk.until(lambda: restarted.idle)
    restarted.close()
    assert second.stop_bar.text.text() == window.stop_bar.text.text()

    edited.unlink()
    desk.session.refresh()
    assert desk.settle().stop_bar.text.text().startswith("All skills are stopped.")
