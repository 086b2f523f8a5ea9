"""Makes `made.tar.gz`: a home and a project as release 0.1.0 leaves them. In `tests/`, run `python -m format_1.make`."""

import shutil

from stored_homes.make import OldRelease, append, pack, skill_md, write
from stored_homes.unpack import SOURCE_URL

OLD = OldRelease("7a477ce", stored_format=1)
BASE, HOME, PROJECT, SKILLS, skm = OLD.base, OLD.home, OLD.project, OLD.skills, OLD.skm
QUESTIONS = ("list --user", "list", "set", "log --limit 1000", "history alpha", "restore", "sync")
ORIGINALS = {
    "home/.claude/CLAUDE.md": "# About me\n\nI like short answers.\n",
    "home/.claude/settings.json": '{\n    "model": "opus",\n    "permissions": {"allow": ["Bash(ls)"]}\n}\n',
    "home/.claude.json": '{\n  "numStartups": 7,\n  "mcpServers": {\n    "mine": {"command": "my-server"}\n  }\n}\n',
    "home/.codex/config.toml": '# My settings\nmodel = "o3"  # the careful one\n\n[mcp_servers.mine]\n# Keep this.\ncommand = "my-server"\n',
    "home/.cursor/mcp.json": '{\r\n  "mcpServers": {\r\n    "mine": {"command": "my-server"}\r\n  }\r\n}\r\n',
    "project/AGENTS.md": "# Our project\n\nRun the tests first.\n",
    "project/.gitignore": "build/\n",
    "project/.claude/settings.local.json": '{\n  "outputStyle": "plain"\n}\n',
}


def make_library():
    skm("init")
    pack(SKILLS / "core/manners")
    pack(SKILLS / "custom/alpha", "version: 1.0.0\ntriggers: [zebra]\n")
    write(SKILLS / "custom/alpha/constraints.md", "Never guess.\n")
    write(SKILLS / "custom/alpha/scripts/run.sh", "#!/bin/sh\necho alpha\n", 0o755)
    write(SKILLS / "custom/alpha/references/notes.md", "Windows lines.\r\n中文。\r\n")
    skill_md(SKILLS / "custom/standard")
    pack(SKILLS / "custom/online", "network: true\n")
    pack(SKILLS / "custom/dated", body="It says !`echo ran-it`.\n")
    for name in ("style", "everywhere", "kept", "mine", "binned", "suspect", "drafted", "spare"):
        pack(SKILLS / "custom" / name)
    skm("load", "always", "style", "--user")
    skm("set", "add", "kit", "alpha", "standard")

    skill_md(BASE / "upstream/fetched")
    OLD.publish(BASE / "upstream")
    skm("add", SOURCE_URL, "--all")
    skill_md(BASE / "upstream/imported")
    skm("import", BASE / "upstream/imported", "--user")
    shutil.rmtree(BASE / "upstream")


def deliver():
    skm("tools", "enable", "claude-code", "codex", "--user")
    skm("enable", "everywhere", "--user")
    skm("project", "add", PROJECT)
    skm("tools", "enable", "claude-code", "codex", "cursor", "cline", "copilot")
    pack(PROJECT / ".skills-manager/skills/ours")
    skm("enable", "kit", "ours", "style", "kept", "online", "dated", "fetched", "imported", "suspect")
    skm("enable", "mine", "--personal")
    skm("project", "gitignore", "on")
    skm("approve", "online")
    skm("approve", "--exec", "dated")
    skm("sync")
    append(PROJECT / "AGENTS.md", "\nOur own last words.\n")


def work_for_a_while():
    append(SKILLS / "custom/alpha/instructions.md", "\nSecond of alpha.\n")
    skm("bump", "alpha", "minor")
    skm("sync")
    append(PROJECT / ".claude/skills/kept/SKILL.md", "\nMy own edit.\n")
    skm("resolve", PROJECT / ".claude/skills/kept", "--keep")
    skm("remove", "binned")
    skill_md(HOME / ".claude/skills/stranger")
    skm("quarantine", "suspect", "stranger")
    draft = (
        "drafts.Draft({'instructions': '# drafted\\n\\nFirst of drafted.\\n'}, {'instructions': 'Not saved yet.\\n'})"
    )
    keep = f"from skills_manager.hub.authoring import drafts; drafts.keep(sys.argv[1], {draft})"
    OLD.python(keep, SKILLS / "custom/drafted").check_returncode()
    skm("health")


def connect():
    skm("hook", "install", "claude-code", "codex", "--user")
    skm("hook", "install", "claude-code", "--project", PROJECT)
    for tool in ("claude-code", "cursor", "codex"):
        skm("mcp", "install", tool, "--user")
    skm("mcp", "install", "claude-code")
    skm("autostart", "on")
    OLD.connect_remote()


def use():
    make_library()
    deliver()
    work_for_a_while()
    connect()
    skm("enable", "spare")
    skm("sync")


if __name__ == "__main__":
    OLD.store(ORIGINALS, use, QUESTIONS)
