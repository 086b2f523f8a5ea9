"""Makes `made.tar.gz`: a home and a project as release 0.2.0 leaves them. In `tests/`, run `python -m format_2.make`."""

import json

from stored_homes.make import OldRelease, append, pack, skill_md, skill_text, write
from stored_homes.unpack import SOURCE_URL

OLD = OldRelease("0190672", stored_format=2)
BASE, HOME, PROJECT, SKILLS, skm = OLD.base, OLD.home, OLD.project, OLD.skills, OLD.skm
TOOLS = "claude-code,codex,cursor"
QUESTIONS = ("list --user", "list", "set", "log --limit 1000", "history notes", "history alpha", "restore", "sync")
# All made up.
OLD_TRACKER_TOKEN, TRACKER_TOKEN = "made-up-tracker-0001", "made-up-tracker-0002"
DOCS_TOKEN, PAUSED_TOKEN = "made-up-docs-0003", "made-up-paused-0004"


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


def subagent_text(name, fields=""):
    return f"---\nname: {name}\ndescription: Use when {name} is needed.\n{fields}---\n\nPrompt of {name}.\n"


def hook_on(event, command):
    return {"hooks": {event: [{"matcher": "Edit", "hooks": [{"type": "command", "command": command}]}]}}


CLAUDE_SERVERS = {
    "tracker": {"command": "npx", "args": ["-y", "tracker-mcp"], "env": {"TRACKER_TOKEN": OLD_TRACKER_TOKEN}},
    "paused": {"command": "paused-mcp", "env": {"PAUSED_TOKEN": PAUSED_TOKEN}},
}
ORIGINALS = {
    "home/.claude/CLAUDE.md": "# About me\n\nI like short answers.\n",
    "home/.claude/skills/notes/SKILL.md": skill_text("notes"),
    "home/.claude/skills/notes/references/style.md": "Windows lines.\r\n中文。\r\n",
    "home/.claude/skills/notes/scripts/run.sh": "#!/bin/sh\necho notes\n",
    "home/.claude/skills/resting/SKILL.md": skill_text("resting").replace("name:", "# My comment.\nname:"),
    "home/.claude/skills/resting/references/more.md": "More of resting.\n",
    "home/.claude/skills/narrow/SKILL.md": skill_text("narrow"),
    "home/.claude/skills/seldom/SKILL.md": skill_text("seldom"),
    "home/.agents/skills/charts/SKILL.md": skill_text("charts"),
    "home/.claude/commands/ship.md": "---\ndescription: Use when shipping.\n---\n\nShip $ARGUMENTS.\n",
    "home/.claude/agents/planner.md": subagent_text("planner"),
    "home/.claude/agents/reviewer.md": subagent_text("reviewer", "tools: Read, Grep, Glob\n"),
    "home/.claude/agents/retired.md": subagent_text("retired"),
    "home/.claude/hooks/tidy.sh": "#!/bin/sh\necho tidy\n",
    "home/.claude/settings.json": as_json({"model": "opus"} | hook_on("PostToolUse", "~/.claude/hooks/tidy.sh")),
    "home/.claude.json": as_json({"numStartups": 7, "mcpServers": CLAUDE_SERVERS}),
    "home/.codex/config.toml": (
        '# My settings\nmodel = "o3"  # the careful one\n\n[mcp_servers.docs]\n# Keep this.\n'
        f'url = "https://docs.invalid/mcp"\nhttp_headers = {{ Authorization = "Bearer {DOCS_TOKEN}" }}\n'
    ),
    "home/.cursor/mcp.json": '{\r\n  "mcpServers": {\r\n    "clock": {"command": "clock-mcp"}\r\n  }\r\n}\r\n',
    "project/CLAUDE.md": "# Our project\n\nRun the tests first.\n",
    "project/.gitignore": "build/\n",
    "project/.claude/skills/deploy/SKILL.md": skill_text("deploy"),
    "project/.claude/agents/tester.md": subagent_text("tester"),
    "project/.mcp.json": as_json({"mcpServers": {"shop-db": {"command": "db-mcp", "args": ["--read-only"]}}}),
}


def set_up():
    OLD.commit_all(PROJECT, "Start")
    skm("setup", "--tools", TOOLS, "--yes")
    skm("import", HOME / ".claude/settings.json")
    skm("enable", "tidy", "--user")


def write_packs():
    for name in ("alpha", "mine", "binned", "spare"):
        pack(SKILLS / "custom" / name, "version: 1.0.0\n")
    skm("set", "add", "kit", "alpha", "charts")
    skm("enable", "kit", "--user")
    skm("enable", "mine", "--personal")
    skm("sync")


def add_a_plugin():
    top, plugin = BASE / "upstream", BASE / "upstream/plugins/toolkit"
    listed = {"name": "toolkit", "source": "./plugins/toolkit", "description": "Tools for a team."}
    write(top / ".claude-plugin/marketplace.json", as_json({"name": "team", "plugins": [listed]}))
    write(plugin / ".claude-plugin/plugin.json", as_json({"name": "toolkit", "version": "1.0.0"}))
    skill_md(plugin / "skills/fetched")
    write(plugin / "agents/scout.md", subagent_text("scout"))
    write(plugin / ".mcp.json", as_json({"mcpServers": {"lookup": {"command": "lookup-mcp"}}}))
    OLD.publish(top)
    skm("source", "add", SOURCE_URL)
    skm("add", SOURCE_URL, "--plugin", "toolkit", "--yes")
    skm("enable", "toolkit", "--user")
    skm("sync")


def work_for_a_while():
    """Edits to the user's own files go into `originals/` too."""
    for top in (BASE, BASE / "originals"):
        append(top / "home/.claude/skills/notes/SKILL.md", "\nSecond of notes.\n")
        servers = top / "home/.claude.json"
        write(servers, servers.read_text().replace(OLD_TRACKER_TOKEN, TRACKER_TOKEN), servers.stat().st_mode)
    skm("resolve", HOME / ".claude/skills/notes", "--adopt")
    skm("resolve", HOME / ".claude.json", "--adopt")
    append(SKILLS / "custom/alpha/instructions.md", "\nSecond of alpha.\n")
    skm("bump", "alpha", "minor")
    skm("sync")
    skm("remove", "binned")


def switch_off():
    skm("disable", "resting", "retired", "paused", "--user")
    skm("limit", "narrow", "--tools", "codex")
    skm("load", "routed", "seldom", "--user")
    skm("sync")


def use():
    set_up()
    write_packs()
    add_a_plugin()
    work_for_a_while()
    switch_off()
    OLD.connect_remote()
    OLD.commit_all(PROJECT, "Set up for three tools")
    skm("enable", "spare", "--user")
    skm("sync")


if __name__ == "__main__":
    OLD.store(ORIGINALS, use, QUESTIONS)
