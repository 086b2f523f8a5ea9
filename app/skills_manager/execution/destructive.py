"""Refuses destructive commands, even approved ones. This catches accidents; it is no sandbox."""

from __future__ import annotations

import posixpath
import re

from skills_manager.base.paths import real, within
from skills_manager.base.problem import Problem
from skills_manager.execution.script import MAX_DEPTH, SHELLS, Call, Script

_DISKS = re.compile(r"mkfs(?:\..+)?|mke2fs|mkswap|newfs(?:_.+)?|wipefs|blkdiscard|diskpart|format-volume|clear-disk")
_POWER = frozenset(("shutdown", "reboot", "halt", "poweroff", "stop-computer", "restart-computer"))
_REMOVERS = frozenset(("rm", "remove-item", "ri", "rd", "rmdir", "del"))
_DEVICE = re.compile(r"/dev/(?!(?:null|zero|stdout|stderr|tty)$|fd/|shm/|pts/|tcp/|udp/).+")
_TOP = re.compile(r"/[^/]*|[a-z]:(?:/(?:windows|users)?)?", re.I)
_FORK_BOMB = re.compile(r"(?<![\w:])([\w:]+)\s*\(\)\s*\{\s*\1\s*\|\s*\1\s*&")
_RECURSIVE = re.compile(r"-[dfiv]*r[dfivr]*|--?rec\w*|/s")
_MAX_PATH = 4096
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?")


def check(text: str, variables: dict[str, str], cwd: str, *, powershell: bool = False, depth: int = 0) -> None:
    """Raises if the script is destructive.

    `variables` hold the arguments, so `rm -rf $0` is judged by what it would remove.
    """
    if depth > MAX_DEPTH:
        raise Problem("it is nested too deeply to be checked")
    if _FORK_BOMB.search(text):
        raise Problem("it is destructive: it starts processes without end")
    home = real("~")
    known = {"HOME": home, "USERPROFILE": home, "PWD": cwd} | variables

    def expand(word: str) -> str:
        return _VARIABLE.sub(lambda found: known.get(found[1], found[0]), word)

    for call in Script(text, powershell=powershell).calls:
        operands = [expand(word.text) for word in call.operands]
        if call.program in ("cd", "set-location"):
            cwd = _resolve(operands[-1] if operands else "~", cwd, home)
            if len(cwd) > _MAX_PATH:
                raise Problem("it changes to a folder whose path is too long")
        elif call.program == "eval":
            check(" ".join(word.text for word in call.operands), variables, cwd, powershell=powershell, depth=depth + 1)
        elif call.program in SHELLS and call.code:
            inner = " ".join(word.text for word in call.code)
            check(inner, variables, cwd, powershell=call.program in ("pwsh", "powershell", "cmd"), depth=depth + 1)
        written = [expand(word.text) for word in call.redirected if ">" in word.redirection]
        if harm := _harm(call, operands, written, cwd, home):
            raise Problem(f"it is destructive: {harm}")


def _harm(call: Call, operands: list[str], written: list[str], cwd: str, home: str) -> str:
    """What harm a call would do, or ''. `written` are the targets of its redirections."""
    program, words = call.program, {word.lower() for word in operands}
    if (
        _DISKS.fullmatch(program)
        or (program == "format" and any(re.fullmatch(r"[a-z]:", word) for word in words))
        or (program == "diskutil" and any(word.startswith("erase") for word in words))
    ):
        return "it formats a disk"
    if (
        program in _POWER
        or (program == "systemctl" and words & _POWER)
        or (program in ("init", "telinit") and words & {"0", "6"})
    ):
        return "it stops the machine"
    if program == "dd":
        written = written + [word[3:] for word in operands if word.startswith("of=")]
    elif program in ("tee", "shred"):
        written = written + operands
    if any(_DEVICE.fullmatch(_resolve(path, cwd, home)) or "physicaldrive" in path.lower() for path in written):
        return "it writes to a device"
    if program in _REMOVERS and any(map(_RECURSIVE.fullmatch, words)):
        paths = [_resolve(word, cwd, home) for word in operands if word and not re.fullmatch(r"-.*|/[sqfSQF]", word)]
        if "--no-preserve-root" in words or any(_TOP.fullmatch(path) or within(home, path) for path in paths):
            return "it removes the root, a folder at the root, or your home"
    return ""


def _resolve(path: str, cwd: str, home: str) -> str:
    """Makes a path absolute without touching the disk. `folder/*` counts as the folder."""
    path = re.sub(r"^~(?=/|$)", lambda _: home, path.replace("\\", "/"))
    path = re.sub(r"(?:^|(?<=/))\.?\*+/?$", ".", path)
    whole = path if re.match(r"/|[A-Za-z]:", path) else f"{cwd}/{path}"
    return posixpath.normpath(re.sub(r"/+", "/", whole))
