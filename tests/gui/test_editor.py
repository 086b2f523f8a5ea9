import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFileDialog, QLineEdit, QPlainTextEdit

from skills_manager.gui import theme
from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.editor.file_editor import FileEditor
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


def open_file(desk, editor):
    editor.tabs.setCurrentWidget(editor.files)
    desk.click(editor.files.edit)
    return shown(editor, FileEditor)


@pytest.mark.parametrize(
    ("mark", "encoding", "text"),
    [
        (b"\xef\xbb\xbf", "utf-8", "one\r\nno\u00a0break\r\nlast"),
        (b"", "utf-8", "one\r\ntwo\nthree\rfour\u2029\r\nlast"),
        (b"\xff\xfe", "utf-16-le", "one\r\n中文\r\nlast"),
    ],
)
def test_editing_a_file_keeps_every_other_byte(world, desk, pack, mark, encoding, text):
    script = pack / "run.ps1"
    script.write_bytes(mark + text.encode(encoding))
    script.chmod(0o755)
    mode, file = script.stat().st_mode, open_file(desk, edit(desk))
    assert not file.save.isEnabled()
    desk.qtbot.keyClick(file.box, Qt.Key.Key_End, CTRL)
    desk.qtbot.keyClick(file.box, Qt.Key.Key_Return)
    desk.qtbot.keyClicks(file.box, "more")
    desk.click(file.save)
    assert script.read_bytes() == mark + f"{text}\r\nmore".encode(encoding) and script.stat().st_mode == mode
    world.run("undo")
    assert script.read_bytes() == mark + text.encode(encoding)


def test_neither_typed_text_nor_another_programs_is_lost(desk, pack):
    notes = write(pack / "notes.md", "one\ntwo\nthree\n")
    file = open_file(desk, edit(desk))
    desk.qtbot.keyClicks(file.box, "mine ")
    change(notes, "one", "theirs")
    desk.click(file.save)
    assert "same lines" in file.failure.text() and read(notes) == "theirs\ntwo\nthree\n"
    file.reject()
    shown(file, Dialog).reject()
    write(notes, "one\ntwo\ntheirs\n")
    desk.click(file.save)
    assert read(notes) == file.box.text() == "mine one\ntwo\ntheirs\n"


def test_a_file_that_is_no_text_is_not_opened(desk, pack):
    (pack / "logo.png").write_bytes(b"\x89PNG\0")
    editor = edit(desk)
    editor.tabs.setCurrentWidget(editor.files)
    desk.click(editor.files.edit)
    assert "can't be edited here" in editor.failure.text() and not editor.findChildren(FileEditor)


def test_a_new_file_by_keyboard(desk, pack):
    editor = edit(desk)
    for name, refused in (("../out.py", True), ("Skill.yaml", True), ("a?.py", True), ("scripts/run.py", False)):
        editor.activateWindow()
        desk.until(editor.isActiveWindow)
        desk.qtbot.keyClick(editor, Qt.Key.Key_N, CTRL)
        box = shown(editor, Dialog).findChild(QLineEdit)
        desk.qtbot.keyClicks(box, name)
        desk.qtbot.keyClick(box, Qt.Key.Key_Return)
        assert settled(desk, editor).failure.isVisible() == refused
    file = shown(editor, FileEditor)
    file.activateWindow()
    desk.until(file.isActiveWindow)
    desk.qtbot.keyClicks(file.focusWidget(), "print(1)")
    desk.qtbot.keyClick(file, Qt.Key.Key_S, CTRL)
    assert settled(desk, editor).files.list.topLevelItem(0).text(0) == "scripts/run.py"
    assert read(pack / "scripts/run.py") == "print(1)"


def test_find_goes_round_and_escape_closes_only_the_bar(desk, pack):
    editor = edit(desk)
    box, words = editor.bodies["instructions"], editor.find_bar.words
    desk.qtbot.keyClick(box, Qt.Key.Key_F, CTRL)
    desk.qtbot.keyClicks(editor.focusWidget(), "E.")
    lines = [box.textCursor().blockNumber()]
    desk.qtbot.keyClick(words, Qt.Key.Key_Return)
    assert [*lines, box.textCursor().blockNumber()] == [4, 4] and box.textCursor().selectedText() == "e."
    desk.qtbot.keyClicks(words, "x")
    assert editor.find_bar.outcome.text() == "Not found"
    desk.qtbot.keyClick(words, Qt.Key.Key_Escape)
    assert editor.isVisible() and box.hasFocus() and not words.isVisible() and not editor.save.isEnabled()
