"""Finds where each command in a file starts and ends.

In doubt a command is taken to be longer, because a finding's mark has to cover all of it.
"""

import re

_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)([^`]*+)$")
_TOKEN = re.compile(r"""\\.|\"\"\"|'''|(?<!\S)(?:#|//)|<<[-~]? ?["']?([A-Za-z_]\w*+)|["'`()\[\]{}]""")
_CONTINUING_ENDS = ("\\", "|", "&&", "^", " `", ",", "+", "=")
_CONTINUING_STARTS = ("|", "&&", ".", "+")


class Commands:
    """The commands of one file, by line numbers that count from 0.

    `first[n]` is the line on which the command of line `n` starts, and `last[first]` the line on which it ends. `run`
    holds the lines of prose that a tool executes: hook commands, and commands marked with `!`.
    """

    def __init__(self, lines: list[str], prose: bool) -> None:
        self.first: list[int] = []
        self.last: dict[int, int] = {}
        self.run: set[int] = set()
        state, start, continues, runs = _OpenSyntax(), 0, False, False
        fence = ""  # the marks that opened the code fence that we are in
        yaml_key_column = -1  # where the `command:` starts whose value we are in
        for number, line in enumerate(lines):
            content = line.strip()
            indent = len(line) - len(line.lstrip())
            fence_line = _FENCE.match(line) if prose else None
            if fence_line and (not fence or (fence_line[1].startswith(fence) and not fence_line[2].strip())):
                fence, runs = ("", False) if fence else (fence_line[1], fence_line[2].strip() == "!")
                state, start, continues, yaml_key_column = _OpenSyntax(), number, False, -1
            elif prose and not fence:
                # A hook's command is a YAML value: it goes on for as long as the lines are indented further.
                if yaml_key_column < 0 or (content and indent <= yaml_key_column):
                    start = start if continues else number
                    yaml_key_column = line.index("command:") if content.lstrip("- ").startswith("command:") else -1
                    runs = yaml_key_column >= 0
                runs = runs or bool(re.search(r"(?<!\S)!`|[{,] ?command:", line))
                open_span = (line.count("`") % 2 == 1) != (state.quote == "`")
                state.quote = "`" if open_span and content else ""
                continues = bool(state.quote) or (
                    content.endswith(_CONTINUING_ENDS[:3]) and not content.startswith("|")
                )
            else:
                if not (continues or content.startswith(_CONTINUING_STARTS)):
                    start = number
                state.read(line)
                continues = state.is_open() or content.endswith(_CONTINUING_ENDS) or (continues and not content)
            self.first.append(start)
            self.last[start] = number
            if runs:
                self.run.add(number)
                runs = bool(fence) or yaml_key_column >= 0


class _OpenSyntax:
    """The brackets, quote and here-document that are still open."""

    def __init__(self) -> None:
        self.depth = 0
        self.quote = ""
        self.here_document_end = ""

    def is_open(self) -> bool:
        return bool(self.depth or self.quote or self.here_document_end)

    def read(self, line: str) -> None:
        if self.here_document_end:
            self.here_document_end = "" if line.strip() == self.here_document_end else self.here_document_end
            return
        for found in _TOKEN.finditer(line):
            token = found[0]
            if self.quote:
                self.quote = "" if token.endswith(self.quote) and token[0] != "\\" else self.quote
            elif token in ("#", "//"):
                return
            elif found[1]:
                self.here_document_end = found[1]
                self.quote = next((quote for quote in "\"'" if quote in token), "")
            elif token in "([{":
                self.depth += 1
            elif token in ")]}":
                self.depth = max(0, self.depth - 1)
            elif token[0] != "\\":
                self.quote = token
