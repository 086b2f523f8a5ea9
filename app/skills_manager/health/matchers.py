"""Finds the hook matchers that one tool call would set off together. They are compared as globs, and never run."""

import re
from fnmatch import fnmatchcase

_MOST_TEXT, _MOST_GLOBS, _MOST_NAMES = 2000, 64, 300


def _globs(matcher: str) -> list[str]:
    """Translates a matcher into globs, which unlike a regex can't backtrack without end.

    One that is too intricate becomes a glob that overlaps only with itself and with the catch-alls.
    """
    if matcher in ("", "*"):
        return ["*"]
    if re.fullmatch(r"[\w|, -]+", matcher):
        return re.findall(r"[\w-]+", matcher)[:_MOST_GLOBS]
    opaque = [re.sub(r"[*?[]", "_", matcher[:_MOST_TEXT])]
    tokens = re.findall(r"\((?:\?:)?|(?:\.|\\[wS]|\[[^]]*\])[*+]\??|\\.|.", matcher[:_MOST_TEXT])
    stack: list[tuple[list[str], list[str]]] = []
    alternatives: list[str] = []
    current = [""]
    for token in tokens:
        if token[0] == "(":
            stack.append((alternatives, current))
            alternatives, current = [], [""]
        elif token == ")" and stack:
            inner = alternatives + current
            alternatives, before = stack.pop()
            current = [start + end for start in before for end in inner]
        elif token == "|":
            alternatives, current = alternatives + current, [""]
        elif len(token) > 1 and token[-1] in "*+?" and token[:-1] != "\\":
            current = [start + "*" for start in current]
        elif re.fullmatch(r"[\w ^$.:-]|\\[-._/:]", token):
            current = [start + ("?" if token == "." else token[-1]) for start in current]
        else:
            return opaque
        if len(alternatives) + len(current) > _MOST_GLOBS:
            return opaque
    # A regular expression matches anywhere in a name unless it is anchored.
    return opaque if stack else [re.sub(r"\*\^|\$\*", "", f"*{glob}*") for glob in alternatives + current]


def overlapping(matchers: list[str]) -> list[list[int]]:
    """The largest groups of matchers that one tool name sets off, as indexes into `matchers`.

    The names that are tried are made from the matchers themselves.
    """
    globs = {matcher: _globs(matcher) for matcher in matchers}
    shapes = list(dict.fromkeys(glob.strip("*") for some in globs.values() for glob in some))[:_MOST_NAMES]
    # `mcp__notes__.*` and `mcp__.*__write` both match a name that neither spells out, so such names are made too.
    parts = [shape.partition("*") for shape in shapes if "*" in shape]
    mixed = [
        shape + end for start, _, end in parts for shape in shapes if shape.startswith(start) and shape.endswith("_")
    ]
    sets = []
    for name in [*shapes, *mixed[:_MOST_NAMES]]:
        fired = {matcher for matcher, some in globs.items() if any(fnmatchcase(name, glob) for glob in some)}
        sets.append({number for number, matcher in enumerate(matchers) if matcher in fired})
    return widest(sets)


def widest(sets: list[set[int]]) -> list[list[int]]:
    """The sets of two or more that are not part of a larger one."""
    distinct = set(map(frozenset, sets))
    return sorted(sorted(one) for one in distinct if len(one) > 1 and not any(one < other for other in distinct))
