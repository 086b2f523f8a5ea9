"""No starter pack takes the name of a tool's own command, and `doctor` notes a skill that does."""


def noted(world):
    return [
        one["message"]
        for one in world.json("doctor", "--project", world.project)["findings"]
        if one["check"] == "built-in-name"
    ]


def test_a_new_library_hides_no_built_in(world):
    world.run("init", "--starter")
    world.deliver("review-changes", "workflow", tools=["claude-code"])
    assert noted(world) == []


def test_an_existing_library_keeps_its_pack_and_doctor_notes_it(world):
    world.pack("code-review", group="core")
    world.run("init", "--starter")
    world.deliver("code-review", tools=["claude-code"])
    assert not (world.skills / "core/review-changes").exists()
    assert noted(world) == ["This skill has the name of Claude Code's own /code-review."]
