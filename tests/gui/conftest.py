import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from skills_manager.gui.desktop import apply_appearance
from skills_manager.gui.session import Session
from skills_manager.gui.window import Window
from skills_manager.hub.app import appearance


class Desk:
    """The real window, with a user's hands."""

    def __init__(self, qtbot):
        self.qtbot, self.session = qtbot, Session()
        self.window = Window(self.session)
        qtbot.addWidget(self.window)

    def open(self, *, watch=False):
        self.session.start(watch=watch)
        self.window.show()
        return self.settle()

    def settle(self):
        self.until(
            lambda: self.session.idle and not any(t.isActive() for t in self.window.findChildren(QTimer, "pause"))
        )
        return self.window

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())
        self.settle()

    def press(self, keys):
        """Such as `Ctrl+R`, to whatever has the keyboard."""
        if not (QApplication.activePopupWidget() or QApplication.activeModalWidget()):
            self.window.activateWindow()
            self.until(self.window.isActiveWindow)
        pressed = QKeySequence(keys)[0]
        target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
        QTest.keyClick(target, pressed.key(), pressed.keyboardModifiers())
        self.settle()

    def tab_to(self, widget):
        for _ in range(60):
            if widget.hasFocus():
                return
            self.press("Tab")
        pytest.fail("Tab never gets there.")

    def flip(self, rows, key):
        self.click(rows.viewport(), rows.switch_of(key).center())

    def choose(self, section, text):
        (item,) = section.findItems(text, Qt.MatchFlag.MatchExactly)
        self.click(section.viewport(), section.visualItemRect(item).center())

    def pick(self, menu, *texts):
        for text in texts:
            menu.aboutToShow.emit()
            (chosen,) = [action for action in menu.actions() if action.text() == text]
            menu = chosen.menu()
        chosen.trigger()
        self.settle()


@pytest.fixture
def desk(world, qtbot, qapp, monkeypatch):
    monkeypatch.setenv("SKILLS_MANAGER_LANGUAGE", "en")
    apply_appearance(qapp, appearance.current())
    made = Desk(qtbot)
    yield made
    made.session.close()
