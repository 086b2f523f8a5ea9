"""For any server or hook with a random value in any position: the value goes nowhere unless the user let it."""

import json
import random
import string
import zipfile

import pytest

from everything_in import everything_in
from world import git, read, write


def hook(command="notify", script="", **more):
    group = {"matcher": more.pop("matcher", ""), "hooks": [{"type": "command", "command": command} | more]}
    return {".claude/settings.json": json.dumps({"hooks": {"Stop": [group]}}), ".claude/hooks/run.sh": script}


def server(**entry):
    entry = ({"type": "http"} if "url" in entry else {"command": "docs-mcp"}) | entry
    return {".claude.json": json.dumps({"mcpServers": {"docs": entry}})}


def subagent(**fields):
    header = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    return {".claude/agents/docs.md": f"---\nname: docs\ndescription: Use for docs.\n{header}---\nLook it up.\n"}


POSITIONS = {
    "program": server(command="/opt/VALUE/docs-mcp"),
    "argument": server(args=["VALUE"]),
    "after a flag": server(args=["--NAME", "VALUE"]),
    "in a flag": server(args=["--NAME=VALUE"]),
    "docker variable": server(command="docker", args=["run", "-e", "NAME=VALUE", "image"]),
    "variable": server(env={"NAME": "VALUE"}),
    "default": server(env={"NAME": "${OTHER:-VALUE}"}),
    "folder": server(cwd="/srv/VALUE"),
    "host": server(url="https://VALUE.example.com/mcp"),
    "user": server(url="https://VALUE@example.com/mcp"),
    "path": server(url="https://example.com/VALUE/mcp"),
    "query": server(url="https://example.com/mcp?NAME=VALUE"),
    "header": server(url="https://example.com/mcp", headers={"X-NAME": "VALUE"}),
    "own field": server(url="https://example.com/mcp", oauth={"clientId": "VALUE"}),
    "hook's program": hook("/opt/VALUE/notify"),
    "hook's first word": hook("$HOME/bin/notify VALUE"),
    "hook's argument": hook("notify --NAME VALUE"),
    "hook's variable": hook("NAME='a VALUE b' notify"),
    "hook's matcher": hook(matcher="VALUE"),
    "hook's message": hook(statusMessage="VALUE"),
    "hook's script": hook("~/.claude/hooks/run.sh", "#!/bin/sh\nNAME=VALUE\n"),
    "subagent's server": subagent(mcpServers=[{"docs": {"command": "docs-mcp", "args": ["VALUE"]}}]),
    "subagent's hook": subagent(hooks={"Stop": [{"hooks": [{"type": "command", "command": "notify VALUE"}]}]}),
}
WAYS = ("project", "copy", "folder", "zip", "plugin", "remote")


def random_value(dice):
    """From a few plain letters, which no pattern can know, to what looks like a token."""
    letters = dice.choice([string.ascii_lowercase, string.digits, string.ascii_letters + string.digits])
    return "".join(dice.choices(letters, k=dice.choice([9, 12, 32])))


def send(world, way, packs, yes):
    """Returns what the command said, and all that lies where it sends things."""
    target = world.base / way
    if way in ("project", "copy"):
        target.mkdir(exist_ok=True)
        command = ["enable"] if way == "project" else ["project", "copy"]
        said = world.run(*command, *packs, "--project", target, *yes, code=None).output
        world.run("sync", "--project", target, code=None)
    elif way == "remote":
        git(world.base, "init", "--bare", way)
        world.run("library", "connect", target)
        return world.run("library", "sync", *yes, code=None).output, git(target, "log", "--all", "--patch")
    elif way == "zip":
        said = world.run("export", "-o", f"{target}.zip", *yes, code=None).output
        with zipfile.ZipFile(f"{target}.zip") as archive:
            return said, repr([(name, archive.read(name)) for name in archive.namelist()])
    else:
        world.run("set", "add", "team", *packs)
        said = world.run(
            "export", *(["--plugin", "team"] if way == "plugin" else []), "-o", target, *yes, code=None
        ).output
    return said, everything_in(target)


@pytest.mark.parametrize("position", POSITIONS)
@pytest.mark.parametrize("seed", range(2))
def test_no_value_from_a_private_file_leaves_unless_it_was_shown_and_confirmed(world, position, seed):
    dice = random.Random(f"{position} {seed}")
    value, name = random_value(dice), dice.choice(["tenant", "REGION", "id", "token", "PASSWORD"])
    world.pack("alpha")
    world.run("tools", "enable", "claude-code", "codex", "cursor", "--user")
    written = [
        write(world.home / file, text.replace("VALUE", value).replace("NAME", name))
        for file, text in POSITIONS[position].items()
    ]
    world.run("import", written[0], code=None)
    packs = [pack["id"] for pack in world.json("list", "--user", code=None)]
    world.run("enable", *packs, "--user")
    assert value not in world.run("diff", "--user", code=None).output
    world.run("sync", "--user", code=None)
    assert value not in world.run("log", "--json").output + read(world.root / "state/audit.jsonl")

    for way in dice.sample(WAYS, 2):
        said, gone = send(world, way, packs, [])
        assert value not in gone
        assert value not in world.run("diff", code=None).output
    said, gone = send(world, dice.choice(["project", "remote"]), packs, ["--yes"])
    assert value in said or value not in gone
