"""The folders in which a repository keeps a copy of one skill for each tool."""

import re

FOLDER = re.compile(r"\..*|claude(?:-code)?|codex|cursor|gemini(?:-cli)?|copilot|opencode|windsurf|cline|kiro|agents")


def rank(path: str) -> int:
    """The copy in no tool's folder comes first, then the one that tools share, then Claude Code's."""
    tools = [name.lstrip(".") for name in path.lower().split("/")[:-1] if FOLDER.fullmatch(name)]
    if not tools:
        return 0
    if "agents" in tools:
        return 1
    return 2 if tools[-1].startswith("claude") else 3
