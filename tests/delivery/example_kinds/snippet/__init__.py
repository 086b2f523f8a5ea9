"""The kind `snippet`, which exists only in tests: a text that each tool reads from a file of its own."""

from skills_manager.adapters.kind import Kind

KIND = Kind(
    "snippet",
    "snippets",
    "Snippet",
    ("{n} snippet", "{n} snippets"),
    text_title="Text",
    gate="'{id}' needs your OK: a snippet replaces what you type.",
    first_settings="prefix: your-prefix\n",
    first_files={"instructions.md": "The text.\n"},
    placeholder="prefix: your-prefix",
)
