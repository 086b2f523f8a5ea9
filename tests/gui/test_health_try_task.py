from world import read


def try_a_task(desk):
    window = desk.open()
    window.open_page("health")
    window.page("health").try_a_task()
    desk.settle()
    return window.page("health").trial


def test_a_task_is_tried_copied_and_hooked(world, desk, qapp):
    world.pack(triggers=["zap it"], load="routed")
    world.run("enable", "alpha", "--user")
    page = try_a_task(desk)
    desk.qtbot.keyClicks(desk.window.focusWidget(), "please zap it")
    desk.until(lambda: page.matches.keys)
    desk.click(page.copy)
    assert "First of alpha." in qapp.clipboard().text()
    desk.flip(page.channels, "prompt.hook claude-code")
    assert "hook run" in read(world.home / ".claude/settings.json")


def test_a_pack_that_is_off_is_tried_against_those_that_are_on(world, desk):
    world.pack(triggers=["zap it"], load="routed")
    world.run("enable", "alpha", "--user")
    world.pack("mine", triggers=["purl"])
    page = try_a_task(desk)
    page.pack.setText("mine")
    desk.until(lambda: page.summary.text() == "As meant for 1 of 1 tasks")
    page.task.setText("zap it")
    desk.until(lambda: page.summary.text() == "As meant for 0 of 1 tasks")
    page.pack.clear()
    desk.until(lambda: page.matches.keys == ["alpha"] and page.contests.isHidden())
