import pytest

from skills_manager.hub.packs import library_packs
from world import change, write

WEAK = "---\nname: theirs\ndescription: Spreadsheets.\n---\nSee [the notes](notes.md).\n"


def messages(world, *names):
    return [one["message"] for one in world.json("lint", *names, code=None)]


def test_advice_on_wording_is_for_the_users_own_packs(world):
    world.pack("mine", description="Spreadsheets.")
    write(world.base / "source/theirs/SKILL.md", WEAK)
    world.run("add", world.base / "source", "--all")
    assert "The description doesn't say when to use the pack." in messages(world, "mine")
    assert messages(world, "theirs") == ["The link to `notes.md` is dead."]


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        ("skill", ["instructions.md", "skill.yaml"]),
        ("subagent", ["instructions.md", "skill.yaml"]),
        ("mcp", ["skill.yaml"]),
        ("hook", ["run.sh"]),
    ],
)
def test_a_new_packs_placeholders_are_reported(world, kind, files):
    world.run("new", "Release notes", "--kind", kind)
    found = world.json("lint", code=1)
    assert all("placeholder" in one["message"] for one in found)
    assert sorted(one["file"].rpartition("/")[2] for one in found) == files
    assert [one.message for one in library_packs.show("release-notes").findings] == [one["message"] for one in found]


def test_a_pack_that_was_written_has_no_placeholder(world):
    world.run("new", "notes", "--description", "Use when the task calls for notes. Produces a list.")
    instructions = world.skills / "custom/notes/instructions.md"
    write(instructions, b"\xef\xbb\xbf" + instructions.read_bytes().replace(b"\n", b"\r\n"))
    assert [one["line"] for one in world.json("lint", code=1)] == [3]
    change(instructions, "Say here, step by step, what the agent should do.", "List the changes.")
    assert messages(world) == []
