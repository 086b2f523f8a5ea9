"""Makes `made.tar.gz`: a home and a project as the code of commit 7a477ce leaves them.

Run it on Linux, in a clone that has that commit: `python tests/format_1/make.py`. The stored archive is the evidence
that upgrades work, so make it again only to add to it, and never with newer code.

The archive holds:

    home/, project/         the user's machine
    source.git, remote.git  where a pack was added from, and the library's remote
    originals/              the user's own files, before Skills Manager touched them
    answers.json            what the old code answered to the commands in `QUESTIONS`
"""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from unpack import ARCHIVE, GIT_SETTINGS, MADE_AT, PROGRAM_MADE_AT, SOURCE_URL

COMMIT = "7a477ce"
BASE, PROGRAM = Path(MADE_AT), Path(PROGRAM_MADE_AT)
HOME, PROJECT, CODE = BASE / "home", BASE / "project", PROGRAM.parent / "code"
SKILLS = HOME / ".skills-manager/skills"
QUESTIONS = ("list --user", "list", "set", "log --limit 1000", "history alpha", "restore", "sync")
ENVIRONMENT = {
    "HOME": str(HOME),
    "LOGNAME": "someone",
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONPATH": ":".join(str(CODE / part) for part in ("app", "adapters", "resources")),
    "XDG_CACHE_HOME": str(CODE / "cache"),
    "GIT_ALLOW_PROTOCOL": "file",
}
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


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)


def append(path, text):
    write(path, path.read_bytes().decode() + text)


def python(code, *arguments):
    """Runs the old code, which takes itself to be installed at `PROGRAM`."""
    start = f"import sys; sys.executable = '{PROGRAM.parent}/python'; {code}"
    command = [sys.executable, "-c", start, *map(str, arguments)]
    return subprocess.run(command, env=ENVIRONMENT, cwd=PROJECT, capture_output=True, text=True)


def skm(*arguments):
    done = python("from skills_manager.cli.entry import main; main()", *arguments)
    assert done.returncode == 0, (arguments, done.stdout, done.stderr)
    return done.stdout


def git(*arguments):
    subprocess.run(["git", *map(str, arguments)], env=ENVIRONMENT, check=True, capture_output=True)


def pack(folder, fields="", body=""):
    name = folder.name
    write(folder / "skill.yaml", f"description: Use when {name} is needed. Produces a result.\n{fields}")
    write(folder / "instructions.md", body or f"# {name}\n\nFirst of {name}.\n")


def skill_md(folder):
    name = folder.name
    write(folder / "SKILL.md", f"---\nname: {name}\ndescription: Use when {name} is needed.\n---\n\nText of {name}.\n")


def install_old_code():
    repository = Path(__file__).resolve().parents[2]
    exported = subprocess.check_output(["git", "-C", repository, "archive", COMMIT, "app", "adapters", "resources"])
    with tarfile.open(fileobj=io.BytesIO(exported)) as archive:
        archive.extractall(CODE, filter="data")
    write(PROGRAM, "")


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
    git("init", "--initial-branch=main", "--template=", BASE / "upstream")
    git("-C", BASE / "upstream", "add", ".")
    git("-C", BASE / "upstream", "commit", "-m", "Add a skill")
    git("clone", "--bare", "--template=", BASE / "upstream", BASE / "source.git")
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
    python(keep, SKILLS / "custom/drafted").check_returncode()
    skm("health")


def connect():
    skm("hook", "install", "claude-code", "codex", "--user")
    skm("hook", "install", "claude-code", "--project", PROJECT)
    for tool in ("claude-code", "cursor", "codex"):
        skm("mcp", "install", tool, "--user")
    skm("mcp", "install", "claude-code")
    skm("autostart", "on")
    git("init", "--bare", "--initial-branch=main", "--template=", BASE / "remote.git")
    skm("library", "connect", BASE / "remote.git")
    skm("library", "sync")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    BASE.mkdir()
    PROGRAM.parent.mkdir()
    try:
        install_old_code()
        write(HOME / ".gitconfig", GIT_SETTINGS)
        for name, text in ORIGINALS.items():
            write(BASE / name, text)
            write(BASE / "originals" / name, text)
        make_library()
        deliver()
        work_for_a_while()
        connect()
        skm("enable", "spare")
        skm("sync")
        answers = {question: json.loads(skm(*question.split(), "--json")) for question in QUESTIONS}
        write(BASE / "answers.json", json.dumps(answers, indent=1))
        with tarfile.open(ARCHIVE, "w:gz") as archive:
            for path in sorted(BASE.iterdir()):
                archive.add(path, path.name, filter=without_owner)
    finally:
        shutil.rmtree(BASE)
        shutil.rmtree(PROGRAM.parent)


if __name__ == "__main__":
    main()
