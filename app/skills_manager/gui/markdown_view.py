"""Markdown from a stranger, rendered so that nothing in it loads or runs."""

from __future__ import annotations

from markdown_it import MarkdownIt
from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextEdit

from skills_manager.gui import theme
from skills_manager.hub.types import visible

LONGEST_RENDERED = 100_000
"""A longer text is shown plain, since laying it out would stall the window."""
# HTML, links and images stay the text that an agent reads. So no address and no comment is hidden from the reader.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "image", "reference", "autolink"])
_STYLE = """
h1, h2, h3, h4, h5, h6 { font-weight: 600; margin-top: 12px; margin-bottom: 4px; }
h1 { font-size: large; }
h2, h3, h4, h5, h6 { font-size: medium; }
p, ul, ol, pre, table { margin-top: 4px; margin-bottom: 4px; }
p, li { line-height: 120%; }
code, pre { font-family: "$mono"; font-size: 12px; background-color: $hover; white-space: pre-wrap; }
blockquote { color: $muted; margin-left: 12px; }
table { border-collapse: collapse; }
th, td { border: 1px solid $outline; padding: 3px 6px; }
"""


class MarkdownView(QTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._text = ""
        self.setObjectName("markdown")
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(22)
        self.document().setDefaultStyleSheet(theme.filled(_STYLE, mono=theme.mono_font().family()))

    def show_markdown(self, text: str) -> None:
        """The same text again keeps the scroll position."""
        if text == self._text:
            return
        self._text = text
        if len(text) > LONGEST_RENDERED:
            self.clear()
            self.setPlainText(visible(text))
        else:
            # After the parser too, since that turns `&#x202e;` into the character.
            self.setHtml(visible(_PARSER.render(visible(text))).replace("\n</code></pre>", "</code></pre>"))

    def loadResource(self, kind: int, name: QUrl | str) -> bytes:
        """Nothing should ask. If something does, Qt would read the file unless it gets an answer."""
        return b""
