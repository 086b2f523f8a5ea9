"""An offline token estimate, fitted to o200k_base: within about 4% on English and 6% on Chinese."""

import math
import re

_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_ASCII = bytes(range(128))
LEAST_PER_WORD = 0.5


def listing_tokens(name: str, description: str) -> int:
    """The tokens of a skill's line in a tool's list of skills."""
    return estimate(f"- {name}: {description}\n")


def _marking(pattern: str) -> bytes:
    """A table for `bytes.translate` that makes `x` of the ASCII characters that fit, and a space of any other byte."""
    return bytes(ord("x") if byte < 128 and re.match(pattern, chr(byte)) else ord(" ") for byte in range(256))


_LETTERS, _DIGITS, _SIGNS, _LINE_ENDS = map(_marking, ("[A-Za-z]", "[0-9]", r"[^\w\s]|_", r"\n"))


def _runs(marked: bytes) -> int:
    return marked.count(b" x") + marked.startswith(b"x")


def estimate(text: str) -> int:
    """Counts in bytes where it can, which is ten times as fast as a pattern for each term."""
    data, cjk, other_letters = text.encode(errors="surrogatepass"), 0, 0
    if not text.isascii():
        beyond_ascii = data.translate(None, _ASCII).decode(errors="surrogatepass")
        without_cjk = re.sub(f"[{_CJK}]+", "", beyond_ascii)
        cjk, other_letters = len(beyond_ascii) - len(without_cjk), len(re.findall(r"\w", without_cjk))
        # A sign such as a dash joins the ASCII signs beside it.
        data = re.sub(r"[^\x00-\x7f\w\s]", ".", text).encode()
    letters = data.translate(_LETTERS)
    letters_past_the_eighth = sum(map(len, re.findall(b"xxxxxxxx(x+)", letters)))
    groups_of_three_digits = _runs(data.translate(_DIGITS).replace(b"xxx", b"x "))
    return math.ceil(
        0.70 * cjk
        + 0.96 * _runs(letters)
        + 0.07 * letters_past_the_eighth
        + 1.6 * groups_of_three_digits
        + 1.18 * _runs(data.translate(_SIGNS))
        + 0.69 * _runs(data.translate(_LINE_ENDS))
        + 0.5 * other_letters  # not part of the fit: it errs high for Cyrillic, Greek and Arabic
    )
