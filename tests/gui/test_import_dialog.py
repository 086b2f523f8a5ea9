"""The dialog that lists what an import found."""

from tests.gui.test_editor import shown

from skills_manager.gui.pages.import_dialog import ImportDialog
from world import write


def test_what_cannot_be_read_is_listed_and_reported_with_its_advice(world, desk):
    write(world.home / ".claude/skills/notes/SKILL.md", "---\nname: notes\ndescription: Notes.\n---\nTake notes.\n")
    empty = write(world.home / ".claude/skills/empty/SKILL.md", "")
    world.run("init")
    window, said = desk.open(), []
    desk.click(window.packs.import_bar.review)
    dialog = shown(window, ImportDialog)
    assert list(dialog.list.keys) == ["notes", empty.as_posix()]
    desk.session.said.connect(lambda text, *_: said.append(text))
    dialog.take_over.setChecked(False)
    desk.click(dialog.confirm)
    assert "The file is empty. Fix: Write the skill, or remove its folder." in said[0]
