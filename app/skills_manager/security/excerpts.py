"""Makes an excerpt that is safe to print: short, with no secret, and with nothing that a terminal would act on."""

import re

from skills_manager.adapters import secret_patterns

WIDTH = 160


def masked(line: str) -> str:
    """Replaces secrets with stars. The line keeps its length, so that columns stay valid."""
    return secret_patterns.starred(line)


def excerpt(line: str, column: int) -> str:
    """Cuts out the text around `column`. Mask `line` first, because half a secret would no longer look like one."""
    start = max(0, min(column - WIDTH // 4, len(line) - WIDTH))
    shown = "".join(map(_visible, re.sub(r"\*{5,}", "****", line[start : start + WIDTH].strip(" "))))
    more = start + WIDTH < len(line) or len(shown) > WIDTH
    return "…" * (start > 0) + shown[:WIDTH] + "…" * more


def _visible(character: str) -> str:
    selector = "\ufe00" <= character <= "\ufe0f" or character >= "\U000e0000"
    return ascii(character)[1:-1] if selector or not character.isprintable() else character
