"""The session, the window and the tray together, made anew when the theme or the language changes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLibraryInfo, QLocale, QObject, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QDialog, QSystemTrayIcon, QWidget

from skills_manager.gui import icons, theme
from skills_manager.gui.session import Session
from skills_manager.gui.tray import Tray
from skills_manager.gui.window import Window
from skills_manager.hub import language
from skills_manager.hub.app import appearance
from skills_manager.hub.views import Appearance


def resolved(chosen: Appearance) -> Appearance:
    """Replaces `system` with the desktop's own theme or language."""
    language_code = next(iter(QLocale().uiLanguages()), "en") if chosen.language == "system" else chosen.language
    return Appearance(
        "dark" if theme.is_dark(chosen.theme) else "light", "zh" if language_code.lower()[:2] == "zh" else "en"
    )


def _translate_qt(application: QApplication, language_code: str) -> None:
    """Loads Qt's translation of its own texts: a text box's menu, and the file dialog where the desktop has none."""
    for old in application.findChildren(QTranslator):
        application.removeTranslator(old)
    if language_code == "zh":
        translator = application.findChild(QTranslator) or QTranslator(application)
        translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        application.installTranslator(translator)


def apply_appearance(application: QApplication, chosen: Appearance, build: Callable[[], object] = object) -> None:
    """Sets the language and theme. Widgets that `build` makes are styled once, which is faster."""
    look = resolved(chosen)
    application.setApplicationName("Skills Manager")
    application.setDesktopFileName("skills-manager")
    language.use(look.language)
    _translate_qt(application, look.language)
    with theme.applying(application, look.theme):
        application.setWindowIcon(icons.app_icon())
        build()


class Desktop(QObject):
    def __init__(
        self, application: QApplication, session: Session, chosen: Appearance, crashed: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._application, self._crashed = application, crashed
        self._chosen = chosen
        self._retry = QTimer(self, singleShot=True)
        self._retry.timeout.connect(self._rebuild_if_needed)
        self._build(session)
        application.styleHints().colorSchemeChanged.connect(self._rebuild_if_needed)

    def _build(self, session: Session) -> None:
        def build() -> None:
            self.window = Window(session)

        self.session, self._shown = session, resolved(self._chosen)
        apply_appearance(self._application, self._shown, build)
        self.tray = Tray(session, self.window) if QSystemTrayIcon.isSystemTrayAvailable() else None
        if self.tray:
            self.tray.show()
        self._application.setQuitOnLastWindowClosed(not self.tray)
        session.crashed.connect(self._crashed)
        session.changed.connect(self._read_appearance)

    def open(self, *, hidden: bool = False) -> None:
        """Without a tray, a hidden window would be out of reach."""
        if not (hidden and self.tray):
            self.window.show()

    def bring_up(self) -> None:
        self.window.bring_up()

    def close(self) -> None:
        self._retry.stop()
        self.session.close()

    def _read_appearance(self) -> None:
        """Runs at each overview, so that a change by undo, `skm config` or a text editor is noticed too."""
        self.session.read(partial(appearance.current, self._chosen), self._take_appearance)

    def _take_appearance(self, chosen: Appearance) -> None:
        self._chosen = chosen
        if resolved(chosen) != self._shown:
            self._retry.start(0)

    def _rebuild_if_needed(self) -> None:
        if resolved(self._chosen) == self._shown:
            return
        asking = self.window.setup or any(dialog.isVisible() for dialog in self.window.findChildren(QDialog))
        if asking or not self.session.idle:
            self._retry.start(500 if asking else 20)
        else:
            self._rebuild()

    def _rebuild(self) -> None:
        """The session is replaced with the window, so that none of its signals can reach a deleted widget."""
        old, session, tray = self.window, self.session, self.tray
        visible, focus = old.isVisible(), old.focusWidget()
        name = focus.objectName() if focus else ""
        self._application.setQuitOnLastWindowClosed(False)
        if not old.close():  # it has asked about unsaved work
            self._application.setQuitOnLastWindowClosed(not tray)
            return
        if tray:
            tray.hide()
        session.close()
        fresh = Session(known=session.overview)
        fresh.paused, fresh.notices = session.paused, session.notices
        fresh.start()
        geometry, scope_id, page_id = old.saveGeometry(), old.scope_id, old.page_id
        old.deleteLater()
        self._build(fresh)
        self.window.restoreGeometry(geometry)
        self.window.scope_id = scope_id
        self.window.open_page(page_id)
        self.open(hidden=not visible)
        if name and (same := self.window.findChild(QWidget, name)):
            same.setFocus()
