"""A marketplace whose every text tries to steer a terminal or a widget."""

import json
import re

from world import git, write

# A colour, a window title, a C1 code, a change of direction, a hidden tag, and the markup of rich and of Qt.
LOUD = "tea \x1b[35m \x1b]0;title\x07 \x9b2J \u202egnp \U000e0041 [bold]x[/nope] <b>bold</b>"
RAW = re.compile("[\x1b\x07\x9b\u202e\U000e0041]")


def loud_source(world):
    top, quoted = world.base / "loud", json.dumps(LOUD, ensure_ascii=True).replace("\\udb40\\udc41", "\\U000e0041")
    entries = [
        {"name": "kit", "source": "./kit", "description": LOUD, "version": LOUD},
        {"name": LOUD, "source": {"source": "npm", "package": LOUD}, "description": LOUD},
    ]
    write(top / ".claude-plugin/marketplace.json", json.dumps({"name": "loud", "plugins": entries}))
    fields = f"description: {quoted}\nlicense: {quoted}\nauthor: {quoted}\n"
    write(top / "kit/skills/brew/SKILL.md", f"---\nname: brew\n{fields}---\n{LOUD} &#x202e;\n")
    write(top / "kit/skills/brew/notes\u202edm.txt", LOUD)
    write(top / "kit/agents/taster.md", f"---\nname: taster\ndescription: {quoted}\n---\n{LOUD}\n")
    write(top / "kit/.mcp.json", json.dumps({"mcpServers": {"pot": {"command": "pot", "args": [LOUD]}}}))
    git(top, "init")
    git(top, "add", "-A")
    git(top, "commit", "-m", "Add")
    return top
