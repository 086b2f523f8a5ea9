"""Of several tools' files under one name, which one the other tools get. Lock files depend on this order."""

MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md", "AGENT.md")
"""Instruction files that count in any folder, whichever tools are on."""


def of_instruction_file(name: str) -> int:
    return MAIN_FILES.index(name) if name in MAIN_FILES else len(MAIN_FILES)


def of_place(top: str) -> int:
    """`top` is the first name in its path from the project or the home."""
    return {".agents": 0, ".claude": 1, ".mcp.json": 1, ".claude.json": 1}.get(top, 2)
