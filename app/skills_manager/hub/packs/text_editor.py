"""Opening a file in the user's text editor. The system's "open" is never used: it may run a script."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import threading

from skills_manager.base import remedies
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem

_NEED_A_TERMINAL = frozenset(
    ("vi", "vim", "nvim", "nano", "pico", "micro", "hx", "helix", "kak", "joe", "ed", "mcedit")
)
_WITH_A_WINDOW = ("gnome-text-editor", "gedit", "kate", "kwrite", "mousepad", "xed", "pluma", "featherpad", "code")


def _chosen() -> list[list[str]]:
    commands = []
    for typed in filter(None, (os.environ.get(name, "").strip() for name in ("VISUAL", "EDITOR"))):
        try:
            words = [typed] if os.path.isfile(typed) else shlex.split(typed, posix=os.name != "nt")
        except ValueError:
            message = tr("The editor `{command}` has a quote that is never closed.", command=typed)
            raise Problem(message, fix=remedies.CHOOSE_AN_EDITOR) from None
        commands.append([word.strip('"') for word in words])
    return commands


def _of_the_desktop() -> list[str]:
    if sys.platform == "win32":
        return ["notepad"]
    if sys.platform == "darwin":
        return ["open", "-t"]
    if shutil.which("xdg-mime") and shutil.which("gtk-launch"):
        asked = subprocess.run(["xdg-mime", "query", "default", "text/plain"], capture_output=True, check=False)
        if entry := os.fsdecode(asked.stdout).strip():
            return ["gtk-launch", entry]
    return next(([name] for name in _WITH_A_WINDOW if shutil.which(name)), [])


def _start(command: list[str], path: str, *, detached: bool) -> subprocess.Popen[bytes]:
    if not command:
        raise Problem(tr("No text editor was found."), fix=remedies.CHOOSE_AN_EDITOR)
    if not (program := shutil.which(command[0])):
        raise Problem(tr("The editor `{command}` was not found.", command=command[0]), fix=remedies.CHOOSE_AN_EDITOR)
    if program.lower().endswith((".cmd", ".bat")) and set(path) & set('&|<>^%!"'):
        program, command = "notepad", []  # cmd.exe would read a command out of that file name
    stream = subprocess.DEVNULL if detached else None
    arguments = [program, *command[1:], os.path.abspath(path)]
    try:
        return subprocess.Popen(arguments, stdin=stream, stdout=stream, stderr=stream, start_new_session=detached)
    except OSError as error:
        raise Problem.from_os(error, program) from None


def open_window(path: str) -> None:
    """Opens a file in a graphical editor, and returns at once. Editors that need a terminal are skipped."""
    try:
        named = _chosen()
    except Problem:  # the desktop's editor will do
        named = []
    usable = [one for one in named if os.path.basename(one[0]) not in _NEED_A_TERMINAL and shutil.which(one[0])]
    if not (command := usable[0] if usable else _of_the_desktop()):
        raise Problem(tr("No text editor was found."), fix=tr("Install one, and try again."))
    process = _start(command, path, detached=True)
    threading.Thread(target=process.wait, daemon=True).start()


def run(path: str) -> None:
    """Opens a file in the user's editor, and waits for that to end."""
    usual = [[name] for name in ("editor", "nano", "vi") if sys.stdin.isatty() and shutil.which(name)]
    commands = _chosen() or usual or [["notepad"] if os.name == "nt" and sys.stdin.isatty() else []]
    with _start(commands[0], path, detached=False) as process:
        if code := process.wait():
            raise Problem(f"The editor `{commands[0][0]}` ended with code {code}.")
