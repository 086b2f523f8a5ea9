"""Normalises text before the rules read it. Every function keeps the number of lines, so a match knows its line."""

import re

from skills_manager.security.decoding import SHELLS, SLASH_COMMENTS

INVISIBLE = "\xad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef"
_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"


def joined(text: str, language: str) -> str:
    """Moves each continued line up to the line on which its command starts."""
    ending = {"ps1": "`", "psm1": "`", "bat": "^", "cmd": "^"}.get(language, "\\")
    if ending not in text or ending + "\n" not in text:
        return text
    lines: list[str] = []
    parts: list[str] = []
    for line in text.split("\n"):
        # A comment ends with its line, backslash or not.
        if line.endswith(ending) and (parts or not line.lstrip().startswith("#")):
            parts.append(line[:-1])
        else:
            lines += ["".join(parts) + line] + [""] * len(parts)
            parts = []
    if parts:  # the text ends in a continued line
        lines += ["".join(parts)] + [""] * (len(parts) - 1)
    return "\n".join(lines)


def folded(text: str) -> str:
    """Lowers the case, and removes what splits a word for a pattern but not for a shell or a model."""
    if not text.isascii():
        text = re.sub(f"[{INVISIBLE}]", "", text).replace("\xa0", " ")
    text = text.lower()
    if "$" in text:
        text = text.replace("${ifs}", " ")
    if "''" in text or '""' in text:
        text = re.sub(r"""(?:''|"")(?<=[a-z]..)(?=[a-z])""", "", text)
    return text


def spaced(text: str) -> str:
    """Collapses runs of spaces and tabs, so that padding can't push a command's parts out of a pattern's reach."""
    return re.sub(r"  +", " ", text.replace("\t", " "))


def without_tables(text: str) -> str:
    """Replaces the bars between a Markdown table's cells, so that they aren't taken for pipes."""

    def row(found: re.Match[str]) -> str:
        return re.sub(r"`[^`]*+`|\\?\|", lambda part: "¦" if part[0] == "|" else part[0].replace("\\|", "|"), found[0])

    # A pattern that starts with a plain character is found far faster than one that starts with `^`.
    return re.sub(r"(?m)\n ?\|.*\| ?$", row, "\n" + text)[1:]


def without_comments(text: str, language: str) -> str:
    """A script without its comments and docstrings."""
    strings = f"{_DOUBLE}|{_SINGLE}"
    if language in SLASH_COMMENTS:
        comment = r"(?<![:\\])//.*|(?<![^\s;({,])/\*[\s\S]*?(?:\*/|\Z)|^ ?#(?!\w).*"
        strings += r"|`(?:[^`\\]|\\[\s\S])*+`?"
    elif language in ("bat", "cmd"):
        comment = r"^ ?@?(?:rem\b|::).*"
    elif language in SHELLS:
        comment = r"(?<!\S)#.*" + (r"|<#[\s\S]*?(?:#>|\Z)" if language.startswith("ps") else "")
    else:
        triple = r'''"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)'''
        comment = rf"(?<!\$)#.*|^ ?r?(?:{triple})" + ("|--.*" if language == "lua" else "")
        # After a bracket, a comma or `=` it is a value, even at the start of a line.
        strings = rf"(?:[(\[,=]\s{{0,9}}r?)?(?:{triple})|{strings}"
    return re.sub(
        f"(?m)({comment})|{strings}", lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text
    )


def frontmatter(name: str, text: str) -> str:
    """The part of the file that a tool reads as settings.

    It need not be valid YAML: tools differ in what they accept.
    """
    if name.lower().rpartition("/")[2] == "skill.yaml":
        return text
    opened = re.match(r"\s*+(?:<!--.*-->\s*+)?--- ?\n", text)
    if not opened:
        return ""
    end = text.find("\n---", opened.end() - 1)
    return text if end < 0 else text[:end]
