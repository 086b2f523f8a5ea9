"""An error that we did not foresee gets a dialog and a log file, on whichever thread it happens."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
import threading
from logging.handlers import RotatingFileHandler
from types import TracebackType

import platformdirs
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from skills_manager.gui.dialogs import Dialog
from skills_manager.gui.layouts import STRETCH, row
from skills_manager.gui.text_and_tables import text_view
from skills_manager.gui.widgets import button, label, open_folder
from skills_manager.hub.language import tr
from skills_manager.hub.types import shown

LOG_BYTES, OLD_LOGS = 1_000_000, 3


def log_file() -> str:
    return os.path.join(platformdirs.user_log_dir("skills-manager", appauthor=False), "app.log")


class _Log(logging.Handler):
    """The file is open only while a record is written, so it can be deleted, and other apps can rotate it."""

    def emit(self, record: logging.LogRecord) -> None:
        if sys.stderr:
            print(self.format(record), file=sys.stderr)
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(log_file()), 0o700, exist_ok=True)
            file = RotatingFileHandler(log_file(), "a", LOG_BYTES, OLD_LOGS, "utf-8", errors="backslashreplace")
            with contextlib.closing(file):
                file.setFormatter(self.formatter)
                file.emit(record)


class Crashes(QObject):
    """Catches and logs errors while its `with` block runs."""

    _happened = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.dialog: Dialog | None = None
        self._owner = QWidget()  # not the window, which may be hidden, rebuilt or never made
        self._seen: set[str] = set()
        self._log = _Log(logging.WARNING)
        self._log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(threadName)s: %(message)s"))
        self._hooks = sys.excepthook, threading.excepthook
        self._happened.connect(self.show, Qt.ConnectionType.QueuedConnection)

    def __enter__(self) -> Crashes:
        logging.getLogger().addHandler(self._log)
        sys.excepthook = lambda kind, error, trace: self._caught(error)
        threading.excepthook = lambda raised: self._caught(raised.exc_value)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        """An error that ends the app waits for its dialog to be closed."""
        if isinstance(error, Exception):
            logging.error("The app could not go on", exc_info=error)
            self.show(repr(error))
            if self.dialog:
                self.dialog.exec()
        sys.excepthook, threading.excepthook = self._hooks
        logging.getLogger().removeHandler(self._log)
        if isinstance(error, Exception):
            raise SystemExit(1)

    def _caught(self, error: BaseException | None) -> None:
        logging.error("An unexpected error", exc_info=error)
        self._happened.emit(repr(error))

    def show(self, error: str) -> None:
        """Shows each error once, all in one dialog, since an error in a paint or a timer repeats without end."""
        if error in self._seen:
            return
        self._seen.add(error)
        if not self.dialog:
            self._errors = text_view(tr("The error"))
            self._errors.setMaximumHeight(120)
            advice = tr("If the app misbehaves, start it again. The details are in {path}.", path=shown(log_file()))
            folder = button(tr("Open the log folder"), lambda: open_folder(os.path.dirname(log_file())), icon="folder")
            folder.setAutoDefault(False)
            self.dialog = Dialog(
                self._owner,
                tr("An unexpected error"),
                [label(advice, wrap=True), self._errors, row(folder, STRETCH)],
                width=560,
            )
            self.dialog.finished.connect(self._closed)
            self.dialog.setModal(True)  # else a dialog that is open already would keep the keyboard
            self.dialog.show()
        self._errors.appendPlainText(error[:2000])

    def _closed(self) -> None:
        self.dialog = None
