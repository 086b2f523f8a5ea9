"""Finds the secrets in a server's settings or a command line, and puts a reference in the place of each."""

from __future__ import annotations

import re
from typing import Any

from skills_manager.adapters.kinds import variables

_SECRET_WORDS = frozenset((
    *("key", "apikey", "token", "accesstoken", "secret", "password", "passwd", "pass", "pwd", "passphrase", "pat"),
    *("auth", "authorization", "bearer", "credential", "credentials", "cookie", "signature", "sig", "dsn", "webhook"),
))  # fmt: skip
# `TOKEN_FILE` or `AUTH_TYPE` says where or how, and is no secret itself.
_ABOUT_A_SECRET = frozenset(("path", "file", "dir", "host", "port", "type", "mode", "method", "name", "user", "env"))
_HARMLESS = re.compile(r"true|false|none|null|oauth|\d{1,4}|(?:~|\.{1,2}|[a-z]:)?[/\\][\w ./\\~-]*|<[^<>]*>", re.I)
_KNOWN_TOKEN = re.compile(
    r"(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|AKIA|AIza|hf_|ntn_|lin_api_"
    r"|sntrys_|sbp_|figd_|tvly-|ctx7sk-|pplx-|dop_v1_|eyJ)(?=[\w.-]{0,200}[\dA-Z])[\w.-]{16,}"
)
# A long run of letters and digits, or a UUID. After `@`, `#` or `sha256:` it pins a version.
_RANDOM = re.compile(
    r"(?<![\w@#+=-])(?<!sha256:)(?=[\w+-]{0,200}?(?:(?=[a-z]{0,99}\d)(?=\d{0,99}[a-z])[a-z\d]{16}|[a-f\d]{8}(?:-[a-f\d]{4}){3}))"
    r"[\w+-]++={0,2}",
    re.I,
)
_URL_PASSWORD = re.compile(r"(?<=://)(?P<before>[^\s/:@]*:)(?P<value>[^\s/]+)(?=@)")
_SCHEME = r"(?:(?:Bearer|Basic|Token|Bot) +)?"
_NAMED = re.compile(
    rf"""(?<![\w-])(?P<before>(?:--(?P<flag>[\w-]++) +(?!-)|(?P<name>[\w-]++)(?:=|["']?: *(?!//)))["']?{_SCHEME})"""
    r"""(?P<value>[^\s"'&;]+)""",
    re.I,
)
_PLAIN_HEADER = re.compile(
    r"accept(?:-\w+)?|content-type|user-agent|.*-version|x-mcp-(?:toolsets|tools|readonly)", re.I
)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _is_literal(value: str) -> bool:
    rest = re.sub(rf"^{_SCHEME}", "", value, flags=re.I)
    is_reference = variables.REFERENCE.search(rest) or re.fullmatch(r"\$\w+|\$\(.*|%\w+%", rest)
    return bool(rest) and not is_reference and not _HARMLESS.fullmatch(rest)


def _is_named_a_secret(name: str, value: str) -> bool:
    words = _words(name)
    is_address = "://" in value and not {"dsn", "webhook"} & {*words}
    says_so = bool(words) and (
        not _SECRET_WORDS.isdisjoint(words) or words[-1].endswith(("password", "token", "secret"))
    )
    return says_so and words[-1] not in _ABOUT_A_SECRET and not is_address and _is_literal(value)


class Hider:
    """Hides the secrets of one pack, and collects their values in `found`, by the names that they got."""

    def __init__(self, prefix: str, *, only_if_sure: bool = False) -> None:
        """An import also hides what merely looks random. What a user typed into a pack is judged `only_if_sure`."""
        self.found: dict[str, str] = {}
        self._prefix, self._only_if_sure = prefix, only_if_sure

    def _reference(self, name: str, value: str, *, prefixed: bool = True) -> str:
        name = re.sub(r"[^A-Z\d]+", "_", f"{self._prefix}_{name}".upper()).strip("_") if prefixed else name
        name = name if re.fullmatch(r"[A-Za-z_]\w*", name, re.A) else "_" + re.sub(r"[^A-Za-z\d]", "_", name)
        while self.found.setdefault(name, value) != value:
            name += "_2"
        return f"${{{name}}}"

    def _holds_a_secret(self, name: str, value: str) -> bool:
        return _is_named_a_secret(name, value) or Hider("", only_if_sure=self._only_if_sure).text(value) != value

    def variable(self, name: str, value: str) -> str:
        """The whole value goes, and under the variable's own name, which is all that Codex can pass on."""
        if variables.REFERENCE.search(value):
            return self.text(value)
        return self._reference(name, value, prefixed=False) if self._holds_a_secret(name, value) else value

    def header(self, name: str, value: str) -> str:
        may_be_one = not self._only_if_sure and not _PLAIN_HEADER.fullmatch(name) and _is_literal(value)
        if variables.REFERENCE.search(value) or not (may_be_one or self._holds_a_secret(name, value)):
            return self.text(value)
        scheme = "Bearer " if value.startswith("Bearer ") else ""
        label = "token" if name.lower() == "authorization" else name.lower().removeprefix("x-")
        return scheme + self._reference(label, value.removeprefix(scheme))

    def arguments(self, words: list[str]) -> list[str]:
        hidden = []
        for before, one in zip(["", *words], words, strict=False):
            is_its_value = re.fullmatch(r"--?[\w-]+", before) and not re.match(r"-|[@\w./-]+:[\w.]+$|.*/", one)
            is_secret = is_its_value and _is_named_a_secret(before, one)
            hidden.append(self._reference(before, one) if is_secret else self.text(one))
        return hidden

    def text(self, text: str) -> str:
        """For a URL, an argument or a command line."""

        def named(found: re.Match[str]) -> str:
            name = found["flag"] or found["name"]
            if _is_named_a_secret(name, found["value"]):
                return found["before"] + self._reference(name, found["value"])
            return found["before"] + _NAMED.sub(named, found["value"][:2000]) + found["value"][2000:]

        def password(found: re.Match[str]) -> str:
            is_literal = not found["value"].startswith(("$", "<", "{"))
            return found["before"] + self._reference("password", found["value"]) if is_literal else found[0]

        def token(found: re.Match[str]) -> str:
            is_a_name = text_so_far.endswith(("${", "$"), 0, found.start())
            return found[0] if is_a_name else self._reference("token", found[0])

        text_so_far = _URL_PASSWORD.sub(password, text)
        text_so_far = _NAMED.sub(named, text_so_far) if text_so_far.count("=") < 200 else text_so_far
        text_so_far = _KNOWN_TOKEN.sub(token, text_so_far)
        is_a_path = re.match(r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\]", text)
        return text_so_far if self._only_if_sure or is_a_path else _RANDOM.sub(token, text_so_far)

    def anywhere(self, value: Any, key: str = "") -> Any:
        """For settings of any shape, such as a server inside a subagent."""
        if isinstance(value, dict):
            hide = {"env": self.variable, "environment": self.variable, "headers": self.header}.get(key)
            return {
                name: hide(name, item) if hide and isinstance(item, str) else self.anywhere(item, name)
                for name, item in value.items()
            }
        if isinstance(value, list):
            is_command_line = all(isinstance(item, str) for item in value)
            return self.arguments(value) if is_command_line else [self.anywhere(item, key) for item in value]
        if not isinstance(value, str):
            return value
        return self._reference(key, value) if _is_named_a_secret(key, value) else self.text(value)
