"""The file that starts the app at login. Each library has its own."""

from __future__ import annotations

import os
import re
import struct
import subprocess
import sys
from itertools import accumulate
from typing import Any

from skills_manager.base.language import tr
from skills_manager.base.paths import Paths, real
from skills_manager.base.problem import Problem
from skills_manager.base.text import digest

PLATFORM = sys.platform
_DESKTOP_ENTRY = re.compile(rb'\[Desktop Entry]\nType=Application\nName=Skills Manager\nIcon=\S+\nExec=".*"\n')
_SWITCHED_OFF = re.compile(rb"(?m)^(Hidden=true|X-GNOME-Autostart-enabled=false)")
_LINK_CLASS = bytes.fromhex("0114020000000000c000000000000046")
_HAS_LINK_INFO, _HAS_ARGUMENTS, _IS_UNICODE = 0x2, 0x20, 0x80
_HAS_EXP_STRING, _PREFER_ENVIRONMENT_PATH = 0x200, 0x2000000
_ENVIRONMENT_BLOCK, _MAX_PATH = 0xA0000001, 260


def app_command() -> list[str]:
    folder, windows = os.path.dirname(sys.executable), PLATFORM == "win32"
    if os.path.isfile(program := os.path.join(folder, "skills-manager.exe" if windows else "skills-manager")):
        return [program]
    without_console = os.path.join(folder, "pythonw.exe")
    python = without_console if windows and os.path.isfile(without_console) else sys.executable
    return [python, "-P", "-m", "skills_manager.gui"]


def _link_info(narrow: bytes, wide: bytes) -> bytes:
    """A path on a fixed drive that has no label, in both encodings, each with an empty suffix after it."""
    parts = [struct.pack("<4Ix", 17, 3, 0, 16), narrow + b"\0", b"\0", wide + b"\0\0", b"\0\0"]
    volume, path, suffix, wide_path, wide_suffix, size = accumulate(map(len, parts), initial=36)
    return struct.pack("<9I", size, 36, 1, volume, path, 0, suffix, wide_path, wide_suffix) + b"".join(parts)


def _shortcut(command: list[str]) -> bytes:
    """A `.lnk` file, as [MS-SHLLINK] has it. The program is named twice: Wine does not read the environment block."""
    program, arguments = (
        text.encode("utf-16-le", "surrogatepass") for text in (command[0], subprocess.list2cmdline(command[1:]))
    )
    if len(program) >= 2 * _MAX_PATH:
        message = tr("This path is too long for a shortcut.")
        raise Problem(message, path=command[0], fix=tr("Install the app in a folder with a shorter path."))
    narrow = command[0].encode("ascii", "replace")
    flags = _HAS_LINK_INFO | _HAS_ARGUMENTS | _IS_UNICODE | _HAS_EXP_STRING | _PREFER_ENVIRONMENT_PATH
    header = struct.pack("<I16sI36xI12x", 76, _LINK_CLASS, flags, 1)  # 1 asks for a normal window
    target = struct.pack("<II260s520s", 788, _ENVIRONMENT_BLOCK, narrow, program)
    return header + _link_info(narrow, program) + struct.pack("<H", len(arguments) // 2) + arguments + target + bytes(4)


def _desktop_entry(command: list[str]) -> bytes:
    # It is unescaped twice: as a string, and then as a command line.
    words = (re.sub(r'["`$\\]', r"\\\g<0>", word.replace("%", "%%")) for word in command)
    line = " ".join(f'"{word}"' for word in words).replace("\\", "\\\\").replace("\n", "\\n")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName=Skills Manager\nIcon=skills-manager\nExec={line}\n")


def _name(paths: Paths) -> str:
    return "skills-manager" if paths.is_usual else f"skills-manager-{digest(os.fsencode(paths.root))[:8]}"


def path(paths: Paths) -> str:
    if PLATFORM == "darwin":
        return f"{paths.home}/Library/LaunchAgents/{_name(paths)}.plist"
    if PLATFORM == "win32":
        roaming = real(os.environ.get("APPDATA") or "~/AppData/Roaming")
        return f"{roaming}/Microsoft/Windows/Start Menu/Programs/Startup/{_name(paths)}.lnk"
    return f"{real(os.environ.get('XDG_CONFIG_HOME') or '~/.config')}/autostart/{_name(paths)}.desktop"


def content(paths: Paths, program: tuple[str, ...]) -> bytes:
    # A login session lacks the shell's variables, so another library is named outright.
    command = [*program, "--tray", *(() if paths.is_usual else ("--root", paths.root))]
    if PLATFORM == "darwin":
        import plistlib

        return plistlib.dumps({"Label": _name(paths), "ProgramArguments": command, "RunAtLoad": True})
    return (_shortcut if PLATFORM == "win32" else _desktop_entry)(command)


def is_switched_off(data: bytes) -> bool:
    """A desktop's own settings switch an entry off by adding a line to it."""
    return bool(_SWITCHED_OFF.search(data))


def is_unedited(data: Any) -> bool:
    """Whether the file is as we write it.

    Being switched off by the desktop is not an edit. Windows rewrites shortcuts by itself, so there any that starts the
    tray counts.
    """
    if not isinstance(data, bytes):
        return False
    if PLATFORM == "darwin":
        return re.findall(rb"<key>(\w+)", data) == [b"Label", b"ProgramArguments", b"RunAtLoad"]
    if PLATFORM == "win32":
        return "--tray".encode("utf-16-le") in data
    return is_switched_off(data) or bool(_DESKTOP_ENTRY.fullmatch(data))
