"""One text file that is being scanned. Most files have none of the rules' words, so all else is computed on demand."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING

from skills_manager.security import views
from skills_manager.security.decoding import SHELLS, FileType, classify

if TYPE_CHECKING:
    from skills_manager.security.commands import Commands


class View:
    """A normalised version of the file's text (see `views`), which can tell the line of an offset."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def line(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


class Source:
    def __init__(self, name: str, text: str, part_of: tuple[FileType, str] | None = None) -> None:
        """For a piece of a large file, `part_of` is the type and language of the whole file."""
        self.name, self.text = name, text
        self.file_type, self.language = part_of or classify(name, text)
        # A piece may start inside a string, and then code would pass for a comment.
        self._can_tell_comments = self.file_type == "script" and not part_of
        self.joined = views.joined(text, self.language)
        self.folded = views.folded(self.joined)
        self._views: dict[str, View] = {}
        self._masked: dict[int, str] = {}

    def is_among(self, kinds: tuple[str, ...]) -> bool:
        """Whether the file's type or language is one of these, which come from a rule's `in`."""
        return self.file_type in kinds or ("shell" if self.language in SHELLS else self.language) in kinds

    def view(self, name: str) -> View:
        if name not in self._views:
            self._views[name] = View(self._text_of(name))
        return self._views[name]

    def _text_of(self, view: str) -> str:
        if view == "exact":
            return views.spaced(self.joined)
        if view == "code":
            text = self.view("plain").text
            return views.without_comments(text, self.language) if self._can_tell_comments else text
        if view == "requests":
            from skills_manager.security.local_addresses import spelled_out

            code = self.view("code").text
            # In a piece of a large file, a variable may get another value elsewhere.
            return spelled_out(code, is_shell=self.language in SHELLS) if self._can_tell_comments else code
        if view == "frontmatter":
            return views.frontmatter(self.name, self.view("plain").text)
        plain = views.spaced(self.folded)
        return views.without_tables(plain) if self.file_type == "prose" else plain

    @cached_property
    def has_invisible(self) -> bool:
        return not self.text.isascii() and bool(re.search(f"[{views.INVISIBLE}]", self.text))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def commands(self) -> "Commands":
        from skills_manager.security.commands import Commands

        return Commands(self.lines, self.file_type == "prose")

    @cached_property
    def digests(self) -> dict[int, str]:
        from skills_manager.security.digests import digests

        return digests(self.lines, self.commands)

    def excerpt(self, line: int, column: int) -> str:
        from skills_manager.security import excerpts

        if line not in self._masked:
            exact = self.view("exact")
            self._masked[line] = excerpts.masked(exact.text[exact.starts[line] :].partition("\n")[0])
        return excerpts.excerpt(self._masked[line], column)
