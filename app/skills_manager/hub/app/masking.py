"""Takes the secrets out of texts that are shown, such as the two sides of a conflict."""

from __future__ import annotations

import contextlib
import json
import re

from skills_manager.adapters.kinds.secret_values import Hider
from skills_manager.base.language import tr
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.settings.kept_secrets import KeptSecrets

# In free text, only what has this shape is masked. So prose stays readable, and no code can hide from a review.
_TOKEN_SHAPE = re.compile(r"(?=.*\d)[\w.+/=~-]{8,}", re.A)
_SHORTEST_IN_A_WORD = 8


def masked(*texts: str) -> list[str]:
    """Each secret gets a number, so that a comparison still shows that one has changed."""
    secrets = {value for text in texts for value in _found_in(text)}
    with contextlib.suppress(Problem):  # a sync reports a damaged file
        secrets |= KeptSecrets(Paths.current().secrets).every_value()
    spellings = {one for value in secrets for one in (value, json.dumps(value)[1:-1]) if one}
    if not spellings:
        return list(texts)
    pattern = "|".join(
        re.escape(one) if len(one) >= _SHORTEST_IN_A_WORD else rf"(?<!\w){re.escape(one)}(?!\w)"
        for one in sorted(spellings, key=len, reverse=True)
    )
    numbers: dict[str, int] = {}

    def mask(found: re.Match[str]) -> str:
        return tr("(secret {n})", n=numbers.setdefault(found[0], len(numbers) + 1))

    return [re.sub(pattern, mask, text) for text in texts]


def _found_in(text: str) -> list[str]:
    try:
        entry = json.loads(text)
    except (ValueError, RecursionError):
        entry = None
    if isinstance(entry, dict):  # an entry of a tool's settings
        hider = Hider("")
        hider.anywhere(entry | {"headers": entry["http_headers"]} if "http_headers" in entry else entry)
        return list(hider.found.values())
    found: list[str] = []
    for line in text.splitlines():
        hider = Hider("", only_if_sure=True)
        hider.text(line.replace(" = ", "="))
        found += filter(_TOKEN_SHAPE.fullmatch, hider.found.values())
    return found
