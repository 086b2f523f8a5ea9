"""Parses enough of a shell's grammar to tell programs from their operands, and how each character is quoted."""

from __future__ import annotations

import re
from typing import Final, Literal, NamedTuple

from skills_manager.base.problem import Problem

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"))
Quoting = Literal["bare", "single", "double", "literal"]
BARE: Final = "bare"
SINGLE: Final = "single"
DOUBLE: Final = "double"
LITERAL: Final = "literal"
"""A comment or a quoted here-document, where the shell expands nothing."""
_QUOTING_INSIDE: dict[str, Quoting] = {"": BARE, "'": SINGLE, '"': DOUBLE}
_KEYWORDS = frozenset(("{", "}", "!", "if", "then", "elif", "else", "while", "until", "do"))
# Programs that start another, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "time", "setsid", "busybox", "stdbuf"), ""),
    "sudo": "ugChp",
    "doas": "uC",
    "env": "uC",
    "nice": "n",
    "timeout": "sk",
    "xargs": "IdnPLsEa",
}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_REDIRECTION = re.compile(r"[0-9]*(?:<<<|<<-?|&>>?|[<>]&|>[>|]?|<)(?!\()")
MAX_DEPTH = 40


class Word(NamedTuple):
    start: int
    end: int
    text: str
    """The word without its quotes."""
    redirection: str = ""
    """The operator before it, such as `>` or `<<`, if it is the target of a redirection."""


class Call(NamedTuple):
    """One simple command. `head` is the word that names the program."""

    head: Word | None
    operands: list[Word]
    redirected: list[Word]

    @property
    def program(self) -> str:
        return program_name(self.head.text) if self.head else ""

    @property
    def code(self) -> list[Word]:
        """If the program is a shell, the words that it reads as a script: after `-c`, or in a here-document."""
        flags = (n for n, word in enumerate(self.operands) if re.fullmatch(r"(?i)-[a-z]*c|-command|/c", word.text))
        flag = next(flags, None)
        given = [] if flag is None else self.operands[flag + 1 :]
        inline = given if self.program in ("pwsh", "powershell", "cmd") else given[:1]
        return inline + [word for word in self.redirected if word.redirection.startswith("<<")]


class Script:
    """A parsed script.

    `calls` has every command, nested ones too, and `quoting[n]` says how character `n` is quoted.
    """

    def __init__(self, text: str, *, powershell: bool = False) -> None:
        self.text, self._escape = text, "`" if powershell else "\\"
        self.calls: list[Call] = []
        self.quoting: list[Quoting] = [BARE] * len(text)
        self._at = self._depth = 0
        self._parse_commands("")

    def _parse_commands(self, closer: str) -> None:
        """Parses commands up to the character `closer`, or with '' to the end of the text."""
        start, arithmetic = self._at, self._at > 1 and self.text.startswith("((", self._at - 2)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Problem("it is nested too deeply to be checked")
        words: list[Word] = []
        here_documents: list[tuple[Word, list[Word]]] = []
        found = [words]
        open_tests = 0  # inside `[[ ]]`, `&&` and `||` do not end the command
        while self._at < len(self.text) and (character := self.text[self._at]) != closer:
            if redirection := _REDIRECTION.match(self.text, self._at):
                self._at = redirection.end()
                while self.text.startswith((" ", "\t"), self._at):
                    self._at += 1
                word = self._parse_word(closer)._replace(redirection=redirection[0].lstrip("0123456789"))
                if word.redirection in ("<<", "<<-"):
                    here_documents.append((word, words))
                else:
                    words.append(word)
            elif character == "#":
                self._skip_quoted(self._line_end(), LITERAL)
            elif character in " \t\r<>" or self.text.startswith(self._escape + "\n", self._at):
                self._at += 1 + (character == self._escape)
            elif character in "&|" and open_tests > 0:
                self._at += 1
            elif character in ";&|()\n":
                self._at += 1
                if character == "(":
                    self._parse_commands(")")
                while character == "\n" and here_documents:
                    marker, owner = here_documents.pop(0)
                    owner.append(self._parse_here_document(marker))
                found.append(words := [])
                open_tests = 0
            else:
                words.append(word := self._parse_word(closer))
                open_tests += (word.text == "[[") - (word.text == "]]")
        self._at += 1
        self._depth -= 1
        if arithmetic:  # it names no program, and nothing in it is split into words
            self.quoting[start : self._at] = [DOUBLE if was == BARE else was for was in self.quoting[start : self._at]]
        else:
            self.calls += [_call(words) for words in found if words]

    def _parse_word(self, closer: str) -> Word:
        start, text, quote = self._at, "", ""
        while self._at < len(self.text):
            character, here = self.text[self._at], self._at
            if not quote and (character in " \t\r\n;&|()<>" or character == closer):
                break
            self.quoting[here] = _QUOTING_INSIDE[quote]
            self._at += 1
            if character == quote or (not quote and character in "'\""):
                quote = "" if quote else character
            elif quote == "'":
                text += character
            elif character == self._escape:
                text += self.text[self._at : self._at + 1].strip("\n")
                self._at += 1
            elif character == "`" or self.text.startswith("$(", here):
                self._at += character == "$"
                self._parse_commands("`" if character == "`" else ")")
                text += self.text[here : self._at]
            else:
                text += character
        return Word(start, self._at, text)

    def _parse_here_document(self, marker: Word) -> Word:
        """Parses the body of the here-document that `marker` opened."""
        start = self._at
        closing = re.compile(rf"^\t*{re.escape(marker.text)}$", re.M).search(self.text, start)
        end = closing.start() if closing else len(self.text)
        self._skip_quoted(end, DOUBLE if self.text[marker.start : marker.end] == marker.text else LITERAL)
        self._at = closing.end() if closing else end
        return Word(start, end, self.text[start:end], "<<")

    def _line_end(self) -> int:
        end = self.text.find("\n", self._at)
        return len(self.text) if end < 0 else end

    def _skip_quoted(self, end: int, quoting: Quoting) -> None:
        """Records this quoting for the text up to `end`, and moves there."""
        self.quoting[self._at : end] = [quoting] * (end - self._at)
        self._at = end


def program_name(text: str) -> str:
    return re.split(r"[/\\]", text)[-1].lower().removesuffix(".exe").removesuffix(".com")


def _call(words: list[Word]) -> Call:
    """Finds the program among a command's words, past keywords, assignments and wrappers such as `sudo`."""
    redirected, rest = [word for word in words if word.redirection], [word for word in words if not word.redirection]
    while rest:
        head = rest.pop(0)
        if head.text in _KEYWORDS or _ASSIGNMENT.match(head.text):
            continue
        wrapper = program_name(head.text)
        if wrapper not in _WRAPPERS or (wrapper == "command" and rest and rest[0].text in ("-v", "-V")):
            return Call(head, rest, redirected)
        while rest and rest[0].text.startswith("-"):
            option = rest.pop(0).text
            if len(option) == 2 and option[1] in _WRAPPERS[wrapper]:
                del rest[:1]
        if wrapper == "timeout":
            del rest[:1]
    return Call(None, [], redirected)
