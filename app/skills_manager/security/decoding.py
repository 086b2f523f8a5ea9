"""Decodes a file's bytes, and tells prose from scripts and data."""

import codecs
from typing import Literal

FileType = Literal["prose", "script", "data"]
SHELLS = frozenset({"sh", "bash", "zsh", "ksh", "fish", "command", "ps1", "psm1", "bat", "cmd", "mk"})
SLASH_COMMENTS = frozenset(
    {"js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "go", "rs", "java", "kt", "swift", "cs", "php"}
)
_SCRIPTS = SHELLS | SLASH_COMMENTS | {"py", "pyw", "rb", "pl", "lua", "r", "vbs", "applescript", "awk"}
_PROSE = frozenset({"md", "mdc", "mdx", "markdown", "txt", "rst", "cursorrules"})
_RECIPES = frozenset({"makefile", "dockerfile", "justfile"})
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def classify(name: str, text: str) -> tuple[FileType, str]:
    """Returns a file's type, and its language as that language's usual file ending."""
    folder, _, base = name.lower().rpartition("/")
    ending = base.rpartition(".")[2] if "." in base else ""
    if ending in _SCRIPTS:
        return "script", ending
    if text.startswith("#!"):
        first = text[:200].partition("\n")[0]
        programs = {"python": "py", "uv ": "py", "node": "js", "deno": "js", "bun": "js", "ruby": "rb", "perl": "pl"}
        return "script", next((language for program, language in programs.items() if program in first), "sh")
    if base in _RECIPES or (not ending and base[:7] != "license" and folder in ("scripts", "bin", "hooks")):
        return "script", "sh"
    return ("prose" if ending in _PROSE or base == "skill.yaml" else "data"), ending


def decode(name: str, data: bytes) -> str | None:
    """The text with `\\n` line ends, or None for a binary file."""
    if b"\0" not in data:
        text = data.decode("utf-8", "replace")
    elif wide := wide_encoding(data):
        text = data.decode(wide, "replace")
        if hides_plain_text(name, data):
            text += "\n" + data.replace(b"\0", b"").decode("ascii", "ignore")
    elif classify(name, data[:200].decode("latin-1"))[0] != "data":
        # Shells skip NUL bytes, so one doesn't make a script a binary.
        text = data.replace(b"\0", b"").decode("utf-8", "replace")
    else:
        return None
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def hides_plain_text(name: str, data: bytes) -> bool:
    """Whether a script that starts like UTF-16 or UTF-32 has too few NUL bytes to be that throughout.

    A shell reads the bytes whatever the first ones claim, so such plain text has to be scanned too.
    """
    return data.count(0) * 5 < len(data) * 2 and classify(name, "")[0] == "script"


def wide_encoding(data: bytes) -> str | None:
    """The UTF-16 or UTF-32 encoding that a BOM or the pattern of NUL bytes shows, or None."""
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:512:2], data[1:512:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) * 2 > len(high) and low.count(0) * 20 < len(low):
            return encoding
    return None
