"""Finds the secrets in a server's settings or a command line, and puts a reference in the place of each."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from skills_manager.adapters import secret_patterns
from skills_manager.adapters.kinds import variables
from skills_manager.adapters.secret_patterns import SCHEME, Caution, Secret, is_named_a_secret

__all__ = ["Caution", "Hider", "is_distinctive"]
_BLANK = "\0"
"""What patterns see in the place of each character of a reference."""
_PLAIN_HEADER = re.compile(
    r"accept(?:-\w+)?|content-type|user-agent|.*-version|x-mcp-(?:toolsets|tools|readonly)", re.I
)
_PATH = re.compile(r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\]")
_IN_A_KNOWN_FOLDER = re.compile(
    rf"\$\{{(?:HOME|CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_\w+|{'|'.join(variables.EDITOR_NAMES)})(?::-[^}}]*)?\}}/[\w./-]*"
)
_FLAG = re.compile(r"--[A-Za-z][\w-]*(?:=.*)?|-[A-Za-z]")
_ASSIGNMENT = re.compile(rf"(?P<before>(?P<name>[\w-]+)(?:=|: *(?!//)){SCHEME})(?P<value>.+)", re.S)
_PORT_OR_OPTION = re.compile(r"-p(?:[\d:.]*|[a-z-]+(?:=.*)?)")
_GIVES_A_VARIABLE_OR_HEADER = ("-e", "--env", "-H", "--header", "--headers")


def is_distinctive(value: str) -> bool:
    """Whether a text that holds this value got it from there. `true` or `production` may stand anywhere."""
    return len(value) >= 8 and not re.fullmatch(r"[A-Z]?[a-z]+", value)


def _blanked(text: str) -> str:
    return variables.REFERENCE.sub(lambda found: _BLANK * len(found[0]), text)


class Hider:
    """Hides the secrets of one pack, and collects their values in `found`, by the names that they got."""

    def __init__(
        self,
        prefix: str,
        caution: Caution = Caution.LIKELY,
        *,
        taken: Collection[str] = (),
        spelled_out: Collection[str] = (),
    ) -> None:
        """No secret gets a name that is `taken`. The variables and headers in `spelled_out` are never `PRIVATE`."""
        self.found: dict[str, str] = {}
        self._prefix, self._caution, self._taken, self._spelled_out = prefix, caution, taken, spelled_out

    def _reference(self, name: str, value: str, *, prefixed: bool = True) -> str:
        name = re.sub(r"[^A-Z\d]+", "_", f"{self._prefix}_{name}".upper()).strip("_") if prefixed else name
        name = name if re.fullmatch(r"[A-Za-z_]\w*", name, re.A) else "_" + re.sub(r"[^A-Za-z\d]", "_", name)
        while name in self._taken or self.found.setdefault(name, str(value)) != value:  # YAML has its own `str`
            name += "_2"
        return f"${{{name}}}"

    def _without_defaults(self, text: str, label: str = "") -> str:
        """A default under a secret's name is one. The value that is kept is the whole `${NAME:-default}`."""

        def hide(found: re.Match[str]) -> str:
            name, default = found["name"], (found["default"] or "").removeprefix(":-")
            is_secret = default and any(is_named_a_secret(each, default, self._caution) for each in (label, name))
            if is_secret and list(self._taken).count(name) == 1:  # it is named nowhere else, so it keeps its name
                self._taken = [other for other in self._taken if other != name]
            return self._reference(name, found[0], prefixed=False) if is_secret else found[0]

        return variables.REFERENCE.sub(hide, text) if self._caution is Caution.PRIVATE else text

    def _whole(self, label: str, value: str) -> str:
        """Hides all of a value but the references in it, and the punctuation between those."""
        value = self._without_defaults(value, label)
        blanked = _blanked(value)
        if _BLANK not in blanked:
            return self._reference(label, value)
        if self._caution is Caution.SURE or _IN_A_KNOWN_FOLDER.fullmatch(value):
            return value
        parts = re.finditer(f"[^{_BLANK}]+", blanked)
        literal = (part for part in parts if re.search(r"\w", part[0]) and not re.fullmatch(SCHEME, part[0]))
        return self._replaced(value, [Secret(*part.span(), label) for part in literal])

    def _replaced(self, text: str, secrets: list[Secret]) -> str:
        pieces, end = [], 0
        for secret in secrets:
            pieces += [text[end : secret.start], self._whole(secret.label, text[secret.start : secret.end])]
            end = secret.end
        return "".join([*pieces, text[end:]])

    def _is_secret(self, name: str, value: str) -> bool:
        """For the whole value of a variable or header."""
        if value and self._caution is Caution.PRIVATE and name not in self._spelled_out:
            return True
        if is_named_a_secret(name, value, self._caution):
            return True
        return not variables.REFERENCE.search(value) and Hider("", self._caution).text(value) != value

    def variable(self, name: str, value: str) -> str:
        """The whole value goes, and under the variable's own name, which is all that Codex can pass on."""
        if not self._is_secret(name, value):
            return self.text(value)
        if variables.REFERENCE.search(value):
            return self.text(self._whole(name, value))
        return self._reference(name, value, prefixed=False)

    def header(self, name: str, value: str) -> str:
        is_unusual = bool(value) and not _PLAIN_HEADER.fullmatch(name) and not variables.REFERENCE.search(value)
        if not (self._is_secret(name, value) or (is_unusual and self._caution is not Caution.SURE)):
            return self.text(value)
        scheme = "Bearer " if value.startswith("Bearer ") else ""
        label = "token" if name.lower() == "authorization" else name.lower().removeprefix("x-")
        return scheme + self.text(self._whole(label, value.removeprefix(scheme)))

    def arguments(self, words: list[str]) -> list[str]:
        logs_in = any(word.startswith(("-u", "--user")) for word in words)
        return [self._argument(before, word, logs_in) for before, word in zip(["", *words], words, strict=False)]

    def _argument(self, before: str, word: str, logs_in: bool) -> str:
        follows_a_flag = re.fullmatch(r"--?[\w-]+", before) and not _FLAG.fullmatch(word)
        may_be_a_package = re.match(r"-|[@\w./-]+:[\w.]+$|.*/", word)
        is_in_doubt = may_be_a_package and self._caution is Caution.SURE
        if follows_a_flag and not is_in_doubt and is_named_a_secret(before, word, self._caution):
            return self.text(self._whole(before, word))
        if self._caution is Caution.SURE:
            return self.text(word)
        if word.startswith("-p") and word[2:] and (logs_in or not _PORT_OR_OPTION.fullmatch(word)):  # as for MySQL
            return "-p" + self._whole("password", word[2:])
        if before in ("-u", "--user") and (login := re.fullmatch(r"(\D[^:]*:)(?!//)(.+)", word)):
            return login[1] + self._whole("password", login[2])
        if assigned := _ASSIGNMENT.fullmatch(word):  # the value is all the rest, with any spaces and punctuation
            name, value = assigned["name"], assigned["value"]
            is_given = before in _GIVES_A_VARIABLE_OR_HEADER and self._caution is Caution.PRIVATE
            if is_given or is_named_a_secret(name, value, self._caution):
                return assigned["before"] + self._whole(name, value)
        return self.text(word)

    def text(self, text: str) -> str:
        """For a URL, an argument or a command line. No pattern looks inside a reference."""
        by_looks = () if _PATH.match(text) else secret_patterns.RANDOM
        for pattern in (*secret_patterns.PATTERNS, *by_looks):
            text = self._replaced(text, list(secret_patterns.found_by(pattern, _blanked(text), self._caution)))
        return self._without_defaults(text)

    def anywhere(self, value: Any, key: str = "") -> Any:
        """For settings of any shape, such as a server inside a subagent."""
        if isinstance(value, dict):
            return {name: self._member(key, name, item) for name, item in value.items()}
        if isinstance(value, list):
            is_command_line = all(isinstance(item, str) for item in value)
            return self.arguments(value) if is_command_line else [self.anywhere(item, key) for item in value]
        if not isinstance(value, str):
            return value
        is_secret = is_named_a_secret(key, value, self._caution)
        return self.text(self._whole(key, value) if is_secret else value)

    def _member(self, table: str, name: str, item: Any) -> Any:
        hide = {"env": self.variable, "environment": self.variable, "headers": self.header}.get(table)
        hide = self.header if table == "http_headers" and self._caution is not Caution.SURE else hide
        if hide and type(item) is int and self._caution is not Caution.SURE:
            hidden = hide(name, str(item))
            return item if hidden == str(item) else hidden
        return hide(name, item) if hide and isinstance(item, str) else self.anywhere(item, name)
