"""Makes what an MCP server said safe to show and to store."""

from __future__ import annotations

import json
import re
from urllib.parse import quote, quote_plus

from skills_manager.adapters.kinds.secret_values import Hider
from skills_manager.base.text import clean
from skills_manager.security import excerpts

_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_LONG_ENOUGH = 8
"""A shorter value may well be a common word, so it is hidden only if it is named like a secret."""


class ServerText:
    def __init__(self, values: dict[str, str]) -> None:
        """`values` are the variables that the server was given. Each shows as its `${NAME}`."""
        self._names: dict[str, str] = {}
        for name, value in values.items():
            if len(value) >= _LONG_ENOUGH or Hider("").variable(name, value) != value:
                lines = (line.strip() for line in value.splitlines() if len(line.strip()) >= _LONG_ENOUGH)
                spellings = (value, quote(value), quote_plus(value), json.dumps(value)[1:-1], *lines)
                self._names |= dict.fromkeys(spellings, name)
        longest_first = sorted(self._names, key=len, reverse=True)
        self._values = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def plain(self, text: str, most: int) -> str:
        text = self._hidden(text)
        return _visible(text[:most]) + "…" * (len(text) > most)

    def error(self, message: str, stderr: str = "") -> str:
        """With the last lines of `stderr`. Whatever else looks like a secret there is masked too."""
        lines = [line for line in self._hidden(stderr).split("\n") if line.strip()][-12:]
        return "\n".join([self.plain(message, 600), *(_visible(_masked(line)[:300]) for line in lines)])

    def _hidden(self, text: str) -> str:
        return clean(self._values.sub(lambda found: f"${{{self._names[found[0]]}}}", _TERMINAL_CODE.sub("", text)))


def _masked(line: str) -> str:
    return re.sub(r"\*{5,}", "****", excerpts.masked(line))


def _visible(text: str) -> str:
    return "".join(one if one.isprintable() or one in "\n\t\xa0\u3000" else ascii(one)[1:-1] for one in text)
