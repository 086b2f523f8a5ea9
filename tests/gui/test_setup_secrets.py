from PySide6.QtWidgets import QPlainTextEdit, QPushButton
from tests.kind_packs import TOKEN, TRACKER, write_json

from skills_manager.gui.dialogs import Dialog
from world import write


def test_setup_says_which_value_goes_where(world, desk):
    write_json(world.home / ".claude.json", {"mcpServers": {"tracker": TRACKER | {"env": {"TRACKER_TOKEN": TOKEN}}}})
    write(world.home / ".claude/settings.json", "{}")
    write(world.home / ".codex/config.toml", "")
    desk.open().offer_setup()
    buttons = desk.settle().setup.remarks.findChildren(QPushButton)
    desk.click(next(button for button in buttons if button.accessibleName() == "Details: Which value goes where"))
    (dialog,) = [dialog for dialog in desk.window.findChildren(Dialog) if dialog.isVisible()]
    text = dialog.findChild(QPlainTextEdit).toPlainText()
    dialog.reject()
    assert text.strip() == "tracker: TRACKER_TOKEN to ~/.codex/config.toml"
