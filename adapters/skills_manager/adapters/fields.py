"""Typed values out of a YAML mapping, with errors that name the line."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from skills_manager.adapters.yaml_read import Mapping, Plain
from skills_manager.base.language import later, tr
from skills_manager.base.problem import Problem, closest, too_new
from skills_manager.base.remedies import Remedy

FORMAT = 1
_TRUE, _FALSE = ("true", "yes", "on", "y", "1", "是"), ("false", "no", "off", "n", "0", "否")


def key_name(key: str) -> str:
    """Normalises a key, so that `Max-Tokens` and `max_tokens` match."""
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def word(typed: str) -> str:
    """Normalises a keyword typed in any case, or in the full-width letters that a Chinese keyboard may give."""
    return unicodedata.normalize("NFKC", typed).strip().lower()


def split_list(text: str) -> list[str]:
    """Items typed on one line. A comma inside braces, as in `*.{ts,tsx}`, splits nothing."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    items = re.findall(r"(?:\{[^{}]*\}|[^,，、\n])+", text)
    return [bare for item in items if (bare := item.strip().strip("\"'"))]


class Fields:
    """Reads typed values from one mapping.

    Keys match in any letter case. With `lenient`, a wrong value counts as absent: the file is another tool's.
    """

    def __init__(self, values: Mapping, path: str, first_line: int = 1, *, lenient: bool = False) -> None:
        self.values, self.path, self.first_line, self.lenient = values, path, first_line, lenient
        self.keys: dict[str, str] = {}
        for key in values:
            first = self.keys.setdefault(key_name(key), key)
            if first is not key and values[first] != values[key] and not lenient:
                message = tr("`{key}` repeats `{first}` with another value.", key=key, first=first)
                raise Problem(message, path=path, line=values.spans[key].first + first_line, fix=tr("Keep one."))

    def line(self, key: str) -> int:
        return self.first_line + (self.values.spans[self.keys[key]].first if key in self.keys else 0)

    def problem(self, key: str, message: str, fix: str | Remedy) -> Problem:
        return Problem(message, path=self.path, line=self.line(key), fix=fix, key=key)

    def wrong(self, key: str, message: str, example: str, **values: object) -> None:
        """Raises a Problem for a value of the wrong type, unless `lenient` is set."""
        if not self.lenient:
            fix = tr("Write it like `{example}`.", example=f"{key}: {example}")
            raise self.problem(key, tr(message, key=key, **values), fix)

    def raw(self, key: str) -> Any:
        """The value as parsed, or None if it is absent, empty or null."""
        value = self.values[self.keys[key]] if key in self.keys else None
        return None if isinstance(value, Plain) and value.lower() in ("", "~", "null") else value

    def text(self, key: str, default: str = "") -> str:
        value = self.raw(key)
        if isinstance(value, str):
            return str(value)
        if value is not None:
            self.wrong(key, later("`{key}` must be text."), '"some text"')
        return default

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.raw(key) or []
        items = split_list(value) if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(dict.fromkeys(item.strip() for item in items if item.strip()))
        self.wrong(key, later("`{key}` must be a list of texts."), "[one, two]")
        return ()

    def flag(self, key: str, default: bool) -> bool:
        value = self.raw(key)
        if isinstance(value, str) and word(value) in _TRUE + _FALSE:
            return word(value) in _TRUE
        if value is not None:
            self.wrong(key, later("`{key}` must be true or false."), "true")
        return default

    def integer(self, key: str, default: int, minimum: int = -(10**9)) -> int:
        value = self.raw(key)
        whole = isinstance(value, str) and re.fullmatch(r"([+-]?\d{1,3}(?:[,_ ]?\d{3}){0,2})(?:\.00?)?", value.strip())
        if whole and (number := int(re.sub("[,_ ]", "", whole[1]))) >= minimum:
            return number
        if value is not None and minimum >= 0:
            self.wrong(key, later("`{key}` must be a whole number, {least} or more."), str(default), least=minimum)
        elif value is not None:
            self.wrong(key, later("`{key}` must be a whole number."), str(default))
        return default

    def weights(self, key: str) -> dict[str, float]:
        """Reads names with numbers. In a plain list, each name weighs 1."""
        value = self.raw(key)
        if not isinstance(value, dict):
            return dict.fromkeys(self.texts(key), 1.0)
        try:
            weights = {str(name): float(weight or 1) for name, weight in value.items()}
        except (TypeError, ValueError):
            weights = {"": math.nan}
        if all(map(math.isfinite, weights.values())):
            return weights
        self.wrong(key, later("`{key}` must be a list, or names with numbers."), "{web: 2}")
        return {}

    def choice(self, key: str, choices: Iterable[str], default: str = "") -> str:
        value = word(self.text(key))
        if value in choices:
            return value
        if value and not self.lenient:
            message = tr("`{key}` can't be '{value}'.{hint}", key=key, value=value, hint=closest(value, choices))
            raise self.problem(key, message, tr("Use one of: {choices}.", choices=", ".join(choices)))
        return default

    def section(self, key: str) -> Fields:
        value = self.raw(key)
        if value is not None and not isinstance(value, Mapping):
            self.wrong(key, later("`{key}` must be indented `key: value` lines."), "{key: value}")
        values = value if isinstance(value, Mapping) else Mapping()
        return Fields(values, self.path, self.first_line, lenient=self.lenient)

    def check_format(self, newest: int = FORMAT) -> None:
        if (found := self.integer("format", FORMAT, minimum=1)) > newest:
            raise too_new(self.path, found)

    def changed(self, changes: dict[str, Any]) -> dict[str, Any]:
        """All values with `changes` made under the keys as the user spelled them. None removes a key."""
        merged = {**self.values, **{self.keys.get(key, key): value for key, value in changes.items()}}
        return {key: value for key, value in merged.items() if value is not None}
