"""Makes an excerpt that is safe to print: short, with no secret, and with nothing that a terminal would act on."""

import re

WIDTH = 160
# The first group of each is masked. They are wider than the rules, since a needless mask costs little.
_SECRETS = (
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


def masked(line: str) -> str:
    """Replaces secrets with stars. The line keeps its length, so that columns stay valid."""
    for pattern in _SECRETS:
        line = re.sub(pattern, _stars, line, flags=re.A)
    return line


def _stars(found: re.Match[str]) -> str:
    kept = found.start(1) - found.start() + (found[1][0] in "\"'")
    return found[0][:kept].ljust(len(found[0]), "*")


def excerpt(line: str, column: int) -> str:
    """Cuts out the text around `column`. Mask `line` first, because half a secret would no longer look like one."""
    start = max(0, min(column - WIDTH // 4, len(line) - WIDTH))
    shown = "".join(map(_visible, re.sub(r"\*{5,}", "****", line[start : start + WIDTH].strip(" "))))
    more = start + WIDTH < len(line) or len(shown) > WIDTH
    return "…" * (start > 0) + shown[:WIDTH] + "…" * more


def _visible(character: str) -> str:
    selector = "\ufe00" <= character <= "\ufe0f" or character >= "\U000e0000"
    return ascii(character)[1:-1] if selector or not character.isprintable() else character
