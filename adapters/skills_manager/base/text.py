"""Decodes bytes to text, and makes the digests by which content is compared."""

import contextlib
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from hashlib import sha256

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem

MAX_TEXT_BYTES = 1 << 20
STEERING = (
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"  # control codes, with which escape sequences start
    "\u2028\u2029"  # line breaks that only some programs honour
    "\u202a-\u202e\u2066-\u2069"  # changes of the writing direction
    "\ud800-\udfff"  # the bytes of a file's name that are no text
    "\U000e0000-\U000e007f]"  # tags, which a model reads and a person does not see
    "|\r(?!\n)"
)
"""A pattern for the characters with which a text can steer a terminal, or look like another text."""


def decode_exact(data: bytes, path: str) -> str:
    """Decodes UTF-8 so that it encodes back to the same bytes: a BOM and CRLF stay."""
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _not_utf8(tr("This is not UTF-8 text (UTF-16 or GBK, perhaps)."), path, line) from None
    if "\0" in text:
        raise _not_utf8(tr("This is not UTF-8 text: it holds NUL bytes, as UTF-16 does."), path, 1)
    return text


def _not_utf8(message: str, path: str, line: int) -> Problem:
    return Problem(message, path=path, line=line, fix=tr("Save it as UTF-8."))


def clean(text: str) -> str:
    """Removes a BOM and makes every line end in LF, so that a text is the same whichever editor saved it."""
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def visible(text: str) -> str:
    """Spells out each steering character, as in `\\x1b`. All that the command line and the app show passes here."""
    return re.sub(STEERING, lambda found: found[0].encode("unicode_escape").decode(), text)


def decode(data: bytes, path: str) -> str:
    return clean(decode_exact(data, path))


def decode_saved(data: bytes, path: str) -> str:
    """Like `decode_exact`, but also reads UTF-16 with a BOM, as PowerShell saves it.

    Not for a file that is edited in place: the text would be written back as UTF-8.
    """
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        with contextlib.suppress(UnicodeDecodeError):
            data = data.decode("utf-16").encode()
    return decode_exact(data, path)


def styled_like(original: str, text: str) -> str:
    """Give clean `text` the BOM and line endings of the file that it replaces."""
    return ("\ufeff" if original.startswith("\ufeff") else "") + text.replace("\n", line_ending(original))


def line_ending(text: str) -> str:
    return "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"


def lines_of(text: str) -> list[str]:
    """Lines with their endings. Unlike `splitlines`, only a newline ends one."""
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def utf16_units(text: str) -> int:
    """The length as JavaScript clients count it."""
    return len(text.encode("utf-16-le", "replace")) // 2


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def too_large(path: str) -> Problem:
    return Problem(
        tr("This is over the limit of 1 MiB for an instruction or YAML file."),
        path=path,
        fix=tr("Move reference material into files of its own."),
    )
