"""Running the app, from its first window to its exit code."""

from __future__ import annotations

import linecache
import os
import signal

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication

from skills_manager.gui.crashes import Crashes
from skills_manager.gui.desktop import Desktop
from skills_manager.gui.session import Session
from skills_manager.gui.single_instance import SingleInstance
from skills_manager.hub.app import appearance


def _end_on_signals(application: QApplication) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.exit())
    if os.name == "posix":  # Python runs a handler only once Qt's loop calls into it, which the pipe brings about
        woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker)
        QSocketNotifier(woken, QSocketNotifier.Type.Read, application).activated.connect(lambda: os.read(woken, 64))


def run(application: QApplication, instance: SingleInstance, session: Session, *, hidden: bool) -> int:
    linecache.clearcache()  # PySide reads the source of each module that is imported, which comes to megabytes
    with Crashes() as crashes:
        desktop = Desktop(application, session, appearance.current(), crashes.show)
        _end_on_signals(application)
        try:
            desktop.open(hidden=hidden)
            if desktop.window.isVisible():
                desktop.window.offer_setup()
            instance.listen(desktop.bring_up)
            return application.exec()
        finally:
            desktop.close()
