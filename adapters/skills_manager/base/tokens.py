"""An offline token estimate, fitted to o200k_base: within about 4% on English and 6% on Chinese."""

import math
import re

_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Left to `re` to compile on first use: the wide character classes take 10 ms, and most syncs count nothing.
_TERMS = (
    (f"[{_CJK}]", 0.70),
    (r"[A-Za-z]+", 0.96),
    (r"(?<=[A-Za-z]{8})[A-Za-z]", 0.07),
    (r"[0-9]{1,3}", 1.6),
    (r"(?:[^\w\s]|_)+", 1.18),
    (r"\n+", 0.69),
    # Not part of the fit. Half a token a letter errs high for Cyrillic, Greek and Arabic.
    (f"[^\\W\\x00-\\x7f{_CJK}]", 0.5),
)
LEAST_PER_WORD = 0.5


def listing_tokens(name: str, description: str) -> int:
    """The tokens of a skill's line in a tool's list of skills."""
    return estimate(f"- {name}: {description}\n")


def estimate(text: str) -> int:
    return math.ceil(sum(weight * re.subn(pattern, "", text)[1] for pattern, weight in _TERMS))
