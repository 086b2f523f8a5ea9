from PySide6.QtGui import QFont

from skills_manager.gui.markdown_view import LONGEST_RENDERED, MarkdownView


def shown(qtbot, text):
    qtbot.addWidget(view := MarkdownView("Text"))
    view.show_markdown(text)
    return view


def test_headings_lists_and_tables_are_rendered(qtbot):
    view = shown(qtbot, "# Title\r\n\r\n1. One `a<b`\r\n\r\n| x | y |\r\n|---|---|\r\n| 1 | 2 |\r\n")
    assert view.toPlainText().split() == ["Title", "One", "a<b", "x", "y", "1", "2"]
    assert view.document().find("Title").charFormat().fontWeight() > QFont.Weight.Normal.value


def test_html_images_and_links_stay_text(qtbot, tmp_path):
    picture = (tmp_path / "a.png").as_uri()
    lines = [
        f'<img src="{picture}">',
        f"![a]({picture})",
        "[here](https://example.com/a)",
        "<https://example.com/b>",
        "<!-- a comment -->",
        "[unused]: https://example.com/c",
        "<style>p { color: white }</style>",
    ]
    view = shown(qtbot, "\n\n".join(lines))
    assert view.toPlainText().strip().splitlines() == lines
    formats = view.document().allFormats()
    assert not any(one.isImageFormat() or one.toCharFormat().isAnchor() for one in formats)


def test_a_very_long_text_is_shown_whole_and_plain(qtbot):
    text = "# <b>Line</b>\n" * (LONGEST_RENDERED // 10)
    assert shown(qtbot, text).toPlainText() == text
