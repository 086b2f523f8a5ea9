"""The YAML between two `---` lines at the top of a Markdown file."""

import re
from typing import NamedTuple

from skills_manager.adapters import yaml_read
from skills_manager.adapters.fields import Fields
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem

# Blank lines or a comment above it hide it from clients, but the author meant it as frontmatter.
_OPEN = re.compile(r"\s*(?:<!--(?:(?!-->).)*-->\s*)?^---[ \t]*\n", re.S | re.M)
_CLOSE = re.compile(r"^---[ \t]*(?:\n|\Z)", re.M)
_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:[\"']?[\w -]+[\"']?[ \t]*[:：]|\{|\Z|---)")


class Document(NamedTuple):
    """`above + opening + header + closing + body` is the whole text."""

    above: str
    opening: str
    header: str
    closing: str
    body: str

    def fields(self, path: str) -> Fields:
        first_line = self.above.count("\n") + 2
        return Fields(yaml_read.load(self.header, path, first_line), path, first_line, lenient=True)

    @property
    def content(self) -> str:
        return self.above.lstrip() + self.body

    @property
    def body_line(self) -> int:
        return (self.above + self.opening + self.header + self.closing).count("\n") + 1


def split(text: str, path: str) -> Document:
    opened = _OPEN.match(text)
    if not opened or not _KEY.match(text, opened.end()):
        return Document("", "", "", "", text)
    start = text.rindex("---", 0, opened.end())
    closed = _CLOSE.search(text, opened.end())
    if not closed:
        line, fix = text.count("\n", 0, start) + 1, tr("Add a `---` line after its last key.")
        raise Problem(tr("The frontmatter never ends."), path=path, line=line, fix=fix)
    header = text[opened.end() : closed.start()]
    return Document(text[:start], text[start : opened.end()], header, closed[0], text[closed.end() :])
