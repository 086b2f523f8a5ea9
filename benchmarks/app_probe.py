"""One process of app_speed.py: a bare Qt window, or the real `skills-manager` with a probe in its event loop.

Imports are inside the functions, so that each of the two pays for its own alone.
"""

import os
import sys
import time
from functools import partial

STARTED, MODE = float(sys.argv[1]), sys.argv[2]
found = {}
stalls = []


def megabytes(pid="self"):
    with open(f"/proc/{pid}/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def bare():
    from PySide6.QtWidgets import QApplication, QListWidget

    application, window = QApplication([]), QListWidget()
    window.addItems([f"skill-{number:05}" for number in range(2000)])
    window.resize(1240, 720)
    window.show()
    application.processEvents()
    found.update(start=time.time() - STARTED, memory=megabytes())


def wait(condition, seconds=0.0):
    """Runs the real event loop, and notes how late a 5 ms timer ever comes."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer, last = QEventLoop(), QTimer(interval=1000 if seconds else 5), time.perf_counter()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    end = last + seconds

    def tick():
        nonlocal last
        now = time.perf_counter()
        stalls.append(now - last - timer.interval() / 1000)
        last = now
        if now >= end and condition():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    timer.timeout.disconnect(tick)


def press(widget, name):
    from PySide6.QtCore import QEvent, Qt
    from PySide6.QtGui import QKeyEvent
    from PySide6.QtWidgets import QApplication

    text = name.lower() if len(name) == 1 else ""
    event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key[f"Key_{name}"], Qt.KeyboardModifier.NoModifier, text)
    QApplication.sendEvent(widget, event)


def longest_stall(session, actions):
    """From each action until its answer is on the screen."""
    from PySide6.QtCore import QTimer

    wait(lambda: session.idle, 1)
    stalls.clear()
    for action in actions:
        QTimer.singleShot(0, action)
        wait(lambda: session.idle)
        wait(lambda: True)  # the paint
    return max(stalls)


def use(window):
    session = window.session
    wait(lambda: session.idle, 3)
    found["working"] = megabytes() + megabytes(session.worker.pid)
    window.open_scope(list(session.overview.scopes)[1])
    longest = found["stalls"] = {}
    page = window.packs
    for name in ("grid", "packs"):
        longest[f"opening {name}"] = longest_stall(session, [partial(page.show_grid, name == "grid")])
        actions = [partial(press, page.search, key) for key in ("R", "E", "Backspace", "Backspace")]
        if name == "grid":
            actions += [partial(press, page.grid.order, key) for key in ("Down", "Up")]
        else:
            actions += [page.headings.buttons[order].click for order in ("tokens", "name")]
        actions += [partial(press, page.grid.view if name == "grid" else page.list, "Space")] * 2
        longest[f"searching, sorting and switching on {name}"] = longest_stall(session, actions)
    longest["syncing"] = longest_stall(session, [session.sync_all])
    for name in window.pages:
        longest[f"opening {name}"] = longest_stall(session, [partial(window.open_page, name)])
    wait(lambda: session.idle and not session.worker.pid, 1)
    found["memory"] = megabytes()
    used = time.process_time()
    wait(lambda: True, 10)
    found["idle"] = time.process_time() - used


def probe():
    """The list is usable once it is painted and the event loop is free to take a key."""
    from PySide6.QtWidgets import QApplication

    from skills_manager.gui.window import Window

    (window,) = [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, Window)]
    try:
        if len(window.packs.list.keys) != 2000:
            wait(lambda: len(window.packs.list.keys) == 2000)
        QApplication.processEvents()
        found["start"] = time.time() - STARTED
        wait(lambda: window.session.overview.planned)
        found["states"] = time.time() - STARTED
        if MODE == "use":
            use(window)
    finally:
        QApplication.exit()


def ours():
    import signal

    from skills_manager.gui import launch

    def add_probe(handle, usual=signal.set_wakeup_fd):
        """The app calls this just before it opens its window. Importing Qt any sooner would change its start."""
        from PySide6.QtCore import QTimer

        QTimer.singleShot(0, probe)
        signal.set_wakeup_fd = usual
        usual(handle)

    signal.set_wakeup_fd = add_probe
    launch.main()


del sys.argv[1:]
try:
    bare() if MODE == "bare" else ours()
finally:
    import json

    print(json.dumps(found))
