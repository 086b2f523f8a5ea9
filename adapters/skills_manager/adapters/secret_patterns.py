"""The one table of what a secret looks like, by its name or by its shape."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

HOOKS_AND_SERVERS = ("hooks", "mcpServers", "mcp-servers", "mcp_servers")
"""The fields in which a subagent carries its own, and so may hold a secret."""


class Caution(IntEnum):
    """How much counts as a secret. Each level includes those before it."""

    SURE = 0
    """What can hardly be anything else. A pack that holds one is refused, so nothing may be added to this level."""
    LIKELY = 1
    """Also whatever has a secret's name, and what looks random."""
    PRIVATE = 2
    """For a file that only the user reads: also every value in `env` and `headers`."""


class Pattern(NamedTuple):
    caution: Caution
    label: str
    """What to call the value. With '', the group `name` has to be a secret's name, and is the label."""
    regex: str
    """Its group `value` is the secret."""


SCHEME = r"(?i:(?:Bearer|Basic|Token|Bot) +)?"
_NAME = r"""(?<![\w-])(?P<name>--[\w-]++(?= +[^-=: ])|[\w-]++(?==|\\?["']?:(?!//)))(?: +|=|\\?["']?: *)"""
_TOKEN_STARTS = (
    r"gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|AKIA|AIza|hf_|ntn_|lin_api_"
    r"|sntrys_|sbp_|figd_|tvly-|ctx7sk-|pplx-|dop_v1_|eyJ"
)
_TOKEN_REST = r"(?=[\w.-]{0,200}[\dA-Z])[\w.-]{16,}"
_QUOTED = r"(?P<value>(?:\\.|[^\\\n]){1,2000}?)"
_MIXED = r"(?=[a-z]{0,99}\d)(?=\d{0,99}[a-z])[a-z\d]{16}"
_UUID = r"[a-f\d]{8}(?:-[a-f\d]{4}){3}"
_NO_VERSION_PIN = r"(?<![\w@#+=-])(?<!sha256:)"
PATTERNS = (
    # A password in an address may hold a slash. In a web address, digits before the slash are a port.
    Pattern(
        Caution.LIKELY,
        "password",
        r"""(?:(?<!http)(?<!https)://[^\s/:@]*+:|://[^\s/:@]*+:(?![\d\0]+/))"""
        r"""(?P<value>[^\s@]{1,300}+[^\s/"']{0,300})@""",
    ),
    Pattern(Caution.SURE, "password", r"://[^\s/:@]*+:(?P<value>[^\s/]+)@"),
    Pattern(Caution.LIKELY, "token", r"(?<!ssh)(?<!sql)(?<!postgres)://(?P<value>[^\s/:@?]++):?@"),
    Pattern(Caution.LIKELY, "password", r"""(?:^| )(?:-u|--user)[ =]["']?[^\s:]{1,64}:(?!\d+\b)(?P<value>[^\s"']+)"""),
    Pattern(Caution.LIKELY, "password", r"^[\w.-]++:(?P<value>\S{1,300})@(?:tcp\(|unix\(|[a-z][\w.-]*:\d)"),
    Pattern(Caution.LIKELY, "", rf"""{_NAME}(?P<quote>["']){SCHEME}(?={_QUOTED}(?P=quote))"""),
    Pattern(Caution.LIKELY, "", rf"""{_NAME}\\"{SCHEME}(?=(?P<value>[^\\\n]{{1,2000}}+))"""),
    # The value is only looked ahead at, since one under an innocent name may hold a secret's name.
    Pattern(Caution.SURE, "", rf"""{_NAME}["']?{SCHEME}(?=(?P<value>[^\s"'&;\\][^\s"'&;]{{0,4000}}+))"""),
    Pattern(Caution.SURE, "token", rf"(?<![\w$-])(?P<value>(?:{_TOKEN_STARTS}){_TOKEN_REST})"),
    Pattern(Caution.LIKELY, "token", r"(?<![\w$-])(?P<value>(?:ASIA|npm_|pypi-)(?=[\w-]{0,200}\d)[\w-]{12,})"),
    Pattern(Caution.LIKELY, "token", r"(?i)\bBearer +(?P<value>[\w.+/=~-]{8,}+)"),
    Pattern(Caution.LIKELY, "key", r"PRIVATE KEY(?: BLOCK)?-----(?P<value>(?s:.)+)"),
)  # fmt: skip
RANDOM = (
    Pattern(
        Caution.LIKELY,
        "token",
        rf"(?i){_NO_VERSION_PIN}(?<!\$)(?=[\w+-]{{0,200}}?(?:{_MIXED}|{_UUID}))(?P<value>[\w+-]++={{0,2}})",
    ),
    # Shorter, but letters and digits, or the two cases, take turns as they do in no name.
    Pattern(
        Caution.PRIVATE,
        "token",
        r"(?<![\w@#+$-])(?<!sha256:)(?=[\w+-]{10})(?=[\w+-]{0,200}?(?:(?:\d++[A-Za-z]++){2}\d|(?:[a-z]{1,2}+[A-Z\d]++){4}))"
        r"(?P<value>[\w+-]++={0,2})",
    ),
)
"""The rows that go by looks alone. A path is not searched with them."""
_ONLY_TO_SHOW = (
    r"(?i)(?:passw(?:or)?d|secret|token|api[_-]?key|access[_-]?key)\w{0,20}[\"']? ?[:=] ?"
    r"(\"[^\"$]{4,200}+|'[^'$]{4,200}+|[^\s\"'$&;(]{4,}+)",
    r"(?i)(?:bearer|basic|--password|--token) ([\w.+/=-]{8,}+)",
    r"(?i)(?<![\w-])--[\w-]{0,30}(?:key|token|secret|pass|password|auth)[\"']?(?:=|,? )[\"']?"
    r"([^\s\"'$,\]-][^\s\"',\]]{3,}+)",
    r"(?:_(?:KEY|PASS|PAT|AUTH)|[?&](?:key|sig|auth))[\"']?(?:=|: )[\"']?([^\s\"'$&;(,}]{4,}+)",
    r"(?:://| -u | --user )[\"']?[^\s:/@]{0,64}:(?!\d{1,5}(?![\w@]))([^\s@/]++)",
    r"\b(?:A[KS]IA|AIza|gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|npm_|hf_|pypi-)([\w-]{12,}+)",
    r"PRIVATE KEY(?: BLOCK)?-----(.+)",
    r"(?<![\w+=-])(?=[A-Za-z_+-]*+\d)[\w+-]{4}([\w+=-]{20,}+)",
)
"""Rows for text that is only shown, where a needless mask costs little. The first group of each is masked."""
IN_A_COMMAND = (
    r"(?i)\b(?:bearer|basic) +([^\s\"']+)",
    r"""(?<!\S)(?:--user +|-[up] *)("[^"]*+|'[^']*+|[^\s"']++)""",
    r"://[^\s/\"'?]+[/?]([^\s\"']+)",  # a webhook's address is its password
    r"(?<![\w+])((?:sk|xox\w|glpat)-[\w-]{8,}|(?=[A-Za-z_+]*\d)[\w+]{20,}|[A-Za-z]{32,}|gh[pousr]_\w+|AKIA\w+)",
)
"""More of those, for a hook's command. In a finding of the scanner, an address has to stay readable."""

_SURE_WORDS = frozenset((
    *("key", "apikey", "token", "accesstoken", "secret", "password", "passwd", "pass", "pwd", "passphrase", "pat"),
    *("auth", "authorization", "bearer", "credential", "credentials", "cookie", "signature", "sig", "dsn", "webhook"),
))  # fmt: skip
_SURE_ENDINGS = ("password", "token", "secret")
_LIKELY_ENDINGS = (
    *("apikey", "accesskey", "secretkey", "privatekey", "authkey", "licensekey", "keys", "secrets", "creds"),
    *("passwd", "passcode", "pwd", "pw", "jwt", "connectionstring"),
)
# `TOKEN_FILE` or `AUTH_TYPE` says where or how, and is no secret itself.
_ABOUT_A_SECRET = frozenset(("path", "file", "dir", "host", "port", "type", "mode", "method", "name", "user", "env"))
_ADDRESS_WORDS = frozenset(("url", "uri", "endpoint", "server", "issuer"))
_MAY_BE_A_SETTING = re.compile(
    r"true|false|none|null|oauth|\d{1,4}|(?:~|\.{1,2}|[a-z]:)?[/\\][\w ./\\~-]*|<[^<>]*>|\$\w+|\$\(.*|%\w+%", re.I
)
_WAYS_TO_SIGN_IN = ("true", "false", "none", "oauth", "chatgpt", "ema_auth")
"""`auth` may name one of these, as it does in Codex's settings."""
_SHELL_VARIABLE = re.compile(r"\$\w+|\$[({].*|%\w+%")


def is_named_a_secret(name: str, value: str, caution: Caution) -> bool:
    """The name decides, whatever the value looks like. Only to be `SURE`, it has to look like no setting."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    if not words or not value or words[-1] in _ABOUT_A_SECRET or (words[-1] == "auth" and value in _WAYS_TO_SIGN_IN):
        return False
    says_so = not _SURE_WORDS.isdisjoint(words) or words[-1].endswith(_SURE_ENDINGS)
    is_address = "://" in value and {"dsn", "webhook"}.isdisjoint(words)
    is_sure = says_so and not is_address and not _MAY_BE_A_SETTING.fullmatch(re.sub(f"^{SCHEME}", "", value))
    if is_sure or caution is Caution.SURE:
        return is_sure
    is_a_switch = words[0] in ("no", "skip", "disable", "enable", "use") and name.startswith("-")
    if is_a_switch or (is_address and words[-1] in _ADDRESS_WORDS):
        return False
    return says_so or "".join(words).endswith(_LIKELY_ENDINGS)


class Secret(NamedTuple):
    start: int
    end: int
    label: str


def found_by(pattern: Pattern, text: str, caution: Caution) -> Iterator[Secret]:
    """From left to right, and never overlapping."""
    end = 0
    for found in _compiled(pattern.regex).finditer(text) if caution >= pattern.caution else ():
        value = found["value"]
        if found.start("value") < end or _SHELL_VARIABLE.fullmatch(value):
            continue
        is_a_placeholder = caution is Caution.SURE and pattern.label and value.startswith(("$", "<", "{"))
        if not is_a_placeholder and (pattern.label or is_named_a_secret(found["name"], value, caution)):
            end = found.end("value")
            yield Secret(found.start("value"), end, pattern.label or found["name"])


def starred(line: str, more: tuple[str, ...] = ()) -> str:
    """For showing a line: with a star for each character of a secret."""
    for regex in (*_ONLY_TO_SHOW, *more):
        line = re.sub(regex, _stars, line, flags=re.A)
    for pattern in PATTERNS:
        pieces, end = [], 0
        for secret in found_by(pattern, line, Caution.LIKELY):
            if not line.startswith("$", secret.start):  # a variable, or a command that the reader has to see
                pieces += [line[end : secret.start], "*" * (secret.end - secret.start)]
                end = secret.end
        line = "".join([*pieces, line[end:]])
    return line


def _stars(found: re.Match[str]) -> str:
    kept = found.start(1) - found.start() + (found[1][0] in "\"'")
    return found[0][:kept].ljust(len(found[0]), "*")


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex)
