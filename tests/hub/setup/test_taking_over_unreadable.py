"""What can't be read counts as failed, with take-over as without."""

import pytest

from skills_manager.hub.setup import importing
from world import git, write

NOTES = "---\nname: notes\ndescription: Notes.\n---\nTake notes.\n"


@pytest.mark.parametrize("level", ["home", "project"])
@pytest.mark.parametrize("as_listed", [False, True])
def test_an_unreadable_skill_fails_once(world, level, as_listed):
    git(world.project, "init")
    folder = getattr(world, level)
    write(folder / ".claude/skills/notes/SKILL.md", NOTES)
    empty = write(folder / ".claude/skills/empty/SKILL.md", "")
    scope = "user" if level == "home" else folder.as_posix()
    result = importing.bring_in(importing.Request(scope=scope, take_over=True, as_listed=as_listed))
    assert [outcome.source for outcome in result.failed] == [empty.as_posix()]
    assert not [note for note in result.notes if "empty" in note.path]
    assert [outcome.id for outcome in result.taken_over] == ["notes"]


@pytest.mark.parametrize(("as_listed", "failures"), [(False, 0), (True, 1)])
def test_one_at_home_counts_for_a_project_only_where_it_was_listed(world, as_listed, failures):
    git(world.project, "init")
    write(world.project / ".claude/skills/notes/SKILL.md", NOTES)
    write(world.home / ".claude/skills/empty/SKILL.md", "")
    request = importing.Request(scope=world.project.as_posix(), take_over=True, as_listed=as_listed)
    assert len(importing.bring_in(request).failed) == failures


def test_setup_and_status_name_a_skill_at_home_that_cannot_be_read(world):
    write(world.home / ".claude/skills/garbled/SKILL.md", b"---\nname: garbled\n---\n\xff\xfe\xc3 text")
    assert "garbled/SKILL.md" in world.run("setup", "--user", "--tools", "claude-code,codex", "--yes").output
    assert "garbled/SKILL.md" in world.run("status").output
