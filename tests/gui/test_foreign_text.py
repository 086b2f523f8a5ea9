"""Whatever a stranger wrote, each screen shows it as text."""

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QPlainTextEdit,
    QTextEdit,
    QTreeWidget,
    QWidget,
)

from foreign_text import RAW, loud_source
from tour import tour


def texts_of(widget):
    """What it shows. A box to type in is left out, since that has to hold the exact text."""
    yield widget.toolTip()
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QPlainTextEdit | QTextEdit) and widget.isReadOnly():
        yield widget.toPlainText()
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QTreeWidget):
        for item in map(widget.topLevelItem, range(widget.topLevelItemCount())):
            for column in range(widget.columnCount()):
                yield widget.itemDelegate().displayText(item.text(column), QLocale())


def assert_all_is_text(root):
    """Returns the texts."""
    widgets = root.findChildren(QWidget)
    texts = [text for widget in widgets for text in texts_of(widget)]
    assert [text for text in texts if RAW.search(text)] == []
    assert [widget.toolTip() for widget in widgets if "<b>" in widget.toolTip()] == []
    labels = [widget for widget in widgets if isinstance(widget, QLabel) and "<b>" in widget.text()]
    assert [label.text() for label in labels if label.textFormat() != Qt.TextFormat.PlainText] == []
    return texts


def test_a_result_in_discover(world, desk):
    world.run("source", "add", loud_source(world))
    window = desk.open()
    desk.choose(window.sidebar.pages, "Discover")
    desk.qtbot.keyClicks(window.focusWidget(), "kit")
    desk.settle()
    page = window.page("discover")
    assert_all_is_text(page)
    assert "\\u202egnp" in page.reader.needs_ok.lines.toPlainText()


def test_each_page_and_dialog(world, desk):
    world.here("tools", "enable", "claude-code", "codex")
    world.here("add", loud_source(world), "--plugin", "kit", "--yes", "--enable", code=None)
    texts = [text for root in tour(desk, desk.open()) for text in assert_all_is_text(root)]
    assert any("\\x1b]0;title\\x07" in text for text in texts)
