"""Takes the secrets out of texts that are shown, such as the two sides of a conflict."""

from __future__ import annotations

import contextlib
import re

from skills_manager.adapters.documents import opening
from skills_manager.adapters.kinds import variables
from skills_manager.adapters.kinds.secret_values import Caution, Hider, is_distinctive
from skills_manager.base.language import tr
from skills_manager.base.paths import Paths
from skills_manager.base.problem import Problem
from skills_manager.settings.kept_secrets import KeptSecrets
from skills_manager.sync.redacted import COMMENT, pattern_for, secrets_in_lines

# In free text, only what has this shape is masked. So prose stays readable, and no code can hide from a review.
_TOKEN_SHAPE = re.compile(r"(?=.*\d)[\w.+/=~-]{8,}", re.A)


def masked(*texts: str) -> list[str]:
    """Each secret gets a number, so that a comparison still shows that one has changed."""
    kept = set[str]()
    with contextlib.suppress(Problem):  # a sync reports a damaged file
        kept = KeptSecrets(Paths.current().secrets).every_value()
    secrets = {value for text in texts for value in _found_in(text, kept)}
    pattern = pattern_for(secrets, "\n".join(texts))
    numbers: dict[str, int] = {}

    def mask(found: re.Match[str]) -> str:
        return tr("(secret {n})", n=numbers.setdefault(found[0], len(numbers) + 1))

    return [re.sub(pattern, mask, text) for text in texts]


def _found_in(text: str, kept: set[str]) -> set[str]:
    found = set(filter(is_distinctive, kept))
    if settings := opening.as_settings(text):
        hider = Hider("", Caution.PRIVATE)
        # An import leaves paths and the defaults of references whole. Here each part of them is looked at.
        variables.in_every_text(hider.anywhere(settings), lambda rest: hider.text(" " + rest.replace(":-", " ")))
        found |= {*kept, *hider.found.values()}
    lines = filter(COMMENT.search, text.splitlines()) if settings else text.splitlines()
    in_lines = secrets_in_lines(lines, Caution.LIKELY if settings else Caution.SURE)
    return found.union(filter(_TOKEN_SHAPE.fullmatch, in_lines))
