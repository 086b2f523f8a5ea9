"""A plain-text editor that colours Markdown. It does not render it, so no image or link is ever fetched."""

from __future__ import annotations

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QKeyEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit

from skills_manager.gui import theme

_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_LONGEST_COLOURED = 5000
_RULES = (
    (re.compile(r"^\s*>.*"), "muted", False),
    (re.compile(r"^\s*(?:[-*+]|\d{1,9}[.)])(?=\s)"), "accent", True),
    (re.compile(r"\*\*[^*]+\*\*"), "text", True),
    (re.compile(r"!?\[[^\[\]]*\]\([^()]*\)"), "accent", False),
    (re.compile(r"^ {0,3}#{1,6}(?:\s.*|$)"), "accent", True),
    (re.compile(r"`[^`]+`"), "good", False),
    (re.compile(r"<!--.*?-->"), "muted", False),
)


def _units(text: str) -> int:
    """Qt counts in UTF-16, where an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _style(tone: str, strong: bool = False) -> QTextCharFormat:
    made = QTextCharFormat()
    made.setForeground(theme.colour(tone))
    made.setFontWeight(QFont.Weight.Bold if strong else QFont.Weight.Normal)
    return made


class Highlighter(QSyntaxHighlighter):
    """A line's state is the fence that is open after it: twice its length, and one more for tildes."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._rules = [(pattern, _style(tone, strong)) for pattern, tone, strong in _RULES]
        self._code = _style("good")

    def highlightBlock(self, text: str) -> None:
        opened, found = max(self.previousBlockState(), 0), _FENCE.match(text)
        fence = 2 * len(found[1]) + (found[1][0] == "~") if found and "`" not in found[2] else 0
        if opened or fence:
            closes = opened and found and fence >= opened and fence % 2 == opened % 2 and not found[2].strip()
            self.setCurrentBlockState(0 if closes else opened or fence)
            self.setFormat(0, _units(text), self._code)
            return
        self.setCurrentBlockState(0)
        for pattern, style in self._rules:
            for match in pattern.finditer(text[:_LONGEST_COLOURED]):
                self.setFormat(_units(text[: match.start()]), _units(match[0]), style)


class TextBox(QPlainTextEdit):
    def __init__(self, name: str, hint: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)

    def text(self) -> str:
        """`toPlainText` would turn no-break spaces into plain ones."""
        return self.document().toRawText().replace("\u2029", "\n")

    def holds(self, text: str) -> bool:
        """Qt can't tell a paragraph separator in `text` from a line break."""
        return self.text() == text.replace("\u2029", "\n")

    def setText(self, text: str) -> None:
        """The caret and the view stay, and Ctrl+Z takes it back."""
        if self.document().isEmpty():
            self.setPlainText(text)
            return
        position, scrolled = self.textCursor().position(), self.verticalScrollBar().value()
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        cursor.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def go_to(self, line: int) -> None:
        if (block := self.document().findBlockByNumber(line - 1)).isValid():
            self.setTextCursor(QTextCursor(block))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # with Shift, Qt would put U+2028 in the file
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)


class MarkdownBox(TextBox):
    def __init__(self, name: str, hint: str) -> None:
        super().__init__(name, hint)
        self.setFont(theme.mono_font())
        self.highlighter = Highlighter(self.document())
