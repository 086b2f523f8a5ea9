import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFileDialog, QLineEdit, QPlainTextEdit

from skills_manager.gui import theme
from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.editor.window import Editor
from world import change, files, read, write

CTRL = Qt.KeyboardModifier.ControlModifier


def shown(parent, kind):
    (one,) = [child for child in parent.findChildren(kind) if child.isVisible()]
    return one


def edit(desk):
    desk.click(desk.window.packs.details.edit)
    editor = shown(desk.window, Editor)
    editor.activateWindow()
    desk.until(editor.isActiveWindow)
    return settled(desk, editor)


def settled(desk, editor):
    desk.until(lambda: editor.open_draft.idle)
    return editor


def append(desk, editor, text):
    box = editor.bodies["instructions"]
    desk.qtbot.keyClick(box, Qt.Key.Key_End, CTRL)
    desk.qtbot.keyClicks(box, text)


@pytest.fixture
def pack(world, desk):
    folder = world.pack(instructions="# Alpha\n\nNo\u00a0break.\n\nMiddle.\n\nEnd.")
    desk.open()
    return folder


def test_a_pack_is_edited_previewed_and_saved_by_keyboard(world, desk, pack):
    editor = edit(desk)
    assert not editor.save.isEnabled()
    tokens = editor.preview_pane.tokens.text()
    desk.qtbot.keyClick(editor.bodies["instructions"], Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    append(desk, editor, " <b>See</b> [it](gone.md).")
    desk.qtbot.keyClick(editor, Qt.Key.Key_3, CTRL)
    desk.qtbot.keyClicks(editor.focusWidget(), "First\r")
    settled(desk, editor)
    assert "<b>See</b>" in editor.preview_pane.preview.text.toPlainText() and "See" not in read(
        pack / "instructions.md"
    )
    assert editor.preview_pane.tokens.text() != tokens
    editor.preview_pane.notes.setCurrentRow(0)
    desk.qtbot.keyClick(editor.preview_pane.notes, Qt.Key.Key_Return)
    assert "gone.md" in editor.focusWidget().textCursor().block().text()
    desk.qtbot.keyClick(editor, Qt.Key.Key_S, CTRL)
    settled(desk, editor)
    assert read(pack / "instructions.md") == "\n# Alpha\n\nNo\u00a0break.\n\nMiddle.\n\nEnd. <b>See</b> [it](gone.md)."
    assert world.json("list")[0]["name"] == "First" and editor.status.text() == "Saved"
    assert files(world.root / "state/drafts") == []


def test_undoing_all_typing_leaves_no_draft(world, desk, pack):
    editor = edit(desk)
    append(desk, editor, "x")
    assert settled(desk, editor).save.isEnabled()
    desk.qtbot.keyClick(editor.bodies["instructions"], Qt.Key.Key_Z, CTRL)
    assert not settled(desk, editor).save.isEnabled() and files(world.root / "state/drafts") == []


def test_unsaved_work_survives_a_close_and_a_quit(world, desk, pack):
    editor = edit(desk)
    append(desk, editor, " One.")
    desk.qtbot.keyClick(editor, Qt.Key.Key_Escape)
    desk.settle()
    assert desk.window.packs.details.unsaved.isVisible()
    append(desk, edit(desk), " Two.")
    desk.session.close()
    world.run("edit", "alpha", "--draft", "save")
    assert read(pack / "instructions.md").endswith("End. One. Two.")


@pytest.mark.parametrize(("way", "end"), [("keep_mine", "End. Mine."), ("take_theirs", "Theirs.")])
def test_a_change_on_disk_is_merged_and_a_clash_is_asked_about(desk, pack, way, end):
    editor, path = edit(desk), pack / "instructions.md"
    append(desk, editor, " Mine.")
    change(path, "Middle", "Outside")
    desk.session.refresh()
    settled(desk, editor)
    assert editor.bodies["instructions"].text().endswith("Outside.\n\nEnd. Mine.") and not editor.banner.isVisible()
    change(path, "End.", "Theirs.")
    desk.session.refresh()
    settled(desk, editor)
    assert editor.banner.isVisible() and not editor.save.isEnabled()
    desk.click(getattr(editor, way))
    desk.qtbot.keyClick(editor, Qt.Key.Key_S, CTRL)
    settled(desk, editor)
    assert read(path).endswith(f"Outside.\n\n{end}") and not editor.banner.isVisible()


def test_problems_show_in_the_editor_and_cost_no_text(desk, pack):
    editor, settings = edit(desk), read(pack / "skill.yaml")
    desk.qtbot.keyClicks(editor.form.boxes["priority"], "high")
    desk.click(settled(desk, editor).save)
    assert "whole number" in editor.failure.text() and read(pack / "skill.yaml") == settings
    write(pack / "skill.yaml", "")
    desk.session.refresh()
    assert "kept as a draft" in settled(desk, editor).failure.text()
    write(pack / "skill.yaml", settings)
    desk.session.refresh()
    assert not settled(desk, editor).failure.isVisible() and editor.form.boxes["priority"].text() == "high"
    desk.pick(editor.more.menu(), "Discard my changes…")
    desk.click(shown(editor, Dialog).confirm)
    assert editor.form.boxes["priority"].text() == "" and editor.status.text() == "Saved"


def test_files_are_added_and_removed(world, desk, pack):
    editor = edit(desk)
    editor.tabs.setCurrentWidget(editor.files)
    editor.files.into.setText("scripts")
    desk.click(editor.files.add)
    chooser = shown(editor, QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(write(world.base / "run.py", "print(1)\n")))
    chooser.accept()
    assert settled(desk, editor).files.list.topLevelItem(0).text(0) == "scripts/run.py" in files(pack)
    desk.click(editor.files.remove)
    assert files(pack) == ["instructions.md", "skill.yaml"]


def test_the_menu_bumps_renames_and_duplicates(world, desk, pack):
    menu = desk.window.packs.details.more.menu()
    desk.pick(menu, "Bump the version", "Minor: 0.1.0")
    for entry, name in (("Rename…", "beta"), ("Duplicate…", "gamma")):
        desk.pick(menu, entry)
        dialog = shown(desk.window, Dialog)
        desk.qtbot.keyClicks(dialog.findChild(QLineEdit), name)
        desk.click(dialog.confirm)
    assert [(pack["id"], pack["version"]) for pack in world.json("list")] == [("beta", "0.1.0"), ("gamma", "0.1.0")]


def test_a_plain_skill_is_coloured_and_every_control_has_a_name(world, desk):
    write(world.skills / "plain/SKILL.md", "---\ndescription: d\n---\n# Title\n````\n```\n# code\n````\n😀 `x`\n")
    desk.open()
    editor = edit(desk)
    assert not editor.tabs.isTabVisible(1) and editor.status.text() == "Saved"
    document = editor.bodies["instructions"].document()
    title, code, inline = (document.findBlockByNumber(line).layout().formats()[0] for line in (0, 3, 5))
    assert title.format.foreground().color() == theme.colour("accent")
    assert code.format.foreground().color() == theme.colour("good") and (inline.start, inline.length) == (3, 3)
    controls = [
        one for kind in (QLineEdit, QPlainTextEdit, QComboBox, QAbstractButton) for one in editor.findChildren(kind)
    ]
    assert [one for one in controls if not one.accessibleName()] == []
