"""What we say a tool loads is in the request that it really sends, and nothing else is.

Each file holds a mark, and each skill, subagent and server is named by one, so a request shows what went into it.
"""

import json
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from skills_manager.hub.workspace import Workspace
from skills_manager.loading.files import Disk
from skills_manager.loading.loaded import Loaded
from skills_manager.loading.loads import Loader

from . import fixture_server
from .arrivals import skill
from .machine import Machine, put
from .offline import SETTINGS
from .sessions import SIX, Sessions

MARK = re.compile(r"zq[a-z0-9]+")
SKILL_FOLDERS = {
    "home": [".claude", ".codex", ".agents", ".gemini", ".copilot", ".config/opencode", ".cline"],
    "project": [".claude", ".codex", ".agents", ".gemini", ".github", ".opencode", ".cline"],
}
PLAIN_FILES = {
    "home": [
        *(".claude/rules/plain.md", ".claude/rules/deep/below.md", ".claude/rules/excluded.md", ".claude/01-more.md"),
        *(".codex/AGENTS.md", ".gemini/GEMINI.md", ".gemini/CONTEXT.md", ".config/opencode/AGENTS.md"),
        *(".copilot/copilot-instructions.md", ".cline/rules/plain.md", ".agents/AGENTS.md"),
    ],
    "project": [
        *("AGENTS.md", "GEMINI.md", "CONTEXT.md", "CLAUDE.local.md", "01-style.md", "by-a-rule.md", "sub/AGENTS.md"),
        *(".claude/rules/plain.md", ".claude/rules/excluded.md", ".github/copilot-instructions.md"),
        *(".clinerules/plain.md", ".clinerules/other.md"),
    ],
}
OTHER_FILES = {
    "home": {
        ".claude/CLAUDE.md": "zqhomeclaudemd\n\n@01-more.md\n",
        ".claude/rules/python.md": '---\npaths: ["**/*.py"]\n---\nzqhomepython\n',
        ".codex/AGENTS.override.md": "",
        ".copilot/instructions/all.instructions.md": '---\napplyTo: "**"\n---\nzqhomeapplytoall\n',
        ".cline/rules/off.md": "---\ndisabled: true\n---\nzqhomeclineruleoff\n",
        ".cline/skills/zqclineoff/SKILL.md": skill("zqclineoff", "disabled: true\n"),
        ".claude/skills/zqtyped/SKILL.md": skill("zqtyped", "disable-model-invocation: true\n"),
        ".claude/commands/zqcommand.md": "---\ndescription: Does a thing.\n---\nDo it.\n",
    },
    "project": {
        "CLAUDE.md": "zqprojectclaudemd\n\n@01-style.md\n\n<!-- zqcomment -->\n",
        "AGENTS.override.md": "",
        ".claude/rules/python.md": '---\npaths: ["**/*.py"]\n---\nzqprojectpython\n\n@../../by-a-rule.md\n',
        ".github/instructions/all.instructions.md": '---\napplyTo: "**"\n---\nzqapplytoall\n',
        ".github/instructions/python.instructions.md": '---\napplyTo: "**/*.py"\n---\nzqapplytopython\n',
    },
}


def mark(*words: str) -> str:
    return "zq" + re.sub(r"[^a-z0-9]", "", "".join(words).lower())


def fill(top: Path, place: str) -> None:
    put(top, {path: f"{mark(place, path)}\n" for path in PLAIN_FILES[place]} | OTHER_FILES[place])
    for folder in SKILL_FOLDERS[place]:
        put(top, {f"{folder}/skills/{mark(place, folder)}/SKILL.md": skill(mark(place, folder))})


def switch_off(machine: Machine) -> None:
    """Gives the tools skills, subagents and servers that are on, and others that their own settings switch off."""
    put(machine.home, {f"{folder}/skills/zqoff/SKILL.md": skill("zqoff") for folder in (".claude", ".agents")})
    for name in ("zqagent", "zqagentoff"):
        text = f"---\nname: {name}\ndescription: Helps.\n---\nHelp.\n"
        folders = (".claude", ".gemini", ".config/opencode")
        put(machine.home, {f"{folder}/agents/{name}.md": text for folder in folders})
        put(machine.home, {f".copilot/agents/{name}.agent.md": text})
    server = {"command": sys.executable, "args": [fixture_server.__file__, str(machine.home / "server.log")]}
    servers = {"mcpServers": {"zqserver": server, "zqserveroff": server}}
    settings = {
        ".claude.json": servers,
        ".claude/settings.json": {
            "skillOverrides": {"zqoff": "off"},
            "claudeMdExcludes": ["**/excluded.md"],
            "permissions": {"deny": ["Agent(zqagentoff)"]},
            "deniedMcpServers": [{"serverName": "zqserveroff"}],
        },
        ".gemini/settings.json": json.loads(SETTINGS[".gemini/settings.json"])
        | servers
        | {
            "context": {"fileName": ["CONTEXT.md"]},
            "skills": {"disabled": ["zqoff"]},
            "agents": {"overrides": {"zqagentoff": {"enabled": False}}},
            "mcp": {"excluded": ["zqserveroff"]},
        },
        ".copilot/mcp-config.json": servers,
        ".copilot/settings.json": {
            "disabledSkills": ["zqoff"],
            "subagents": {"disabledSubagents": ["zqagentoff"]},
            "disabledMcpServers": ["zqserveroff"],
        },
        ".config/opencode/opencode.json": {
            "permission": {"skill": {"zqoff": "deny"}},
            "agent": {"zqagentoff": {"disable": True}},
        },
    }
    put(machine.home, {path: json.dumps(values) for path, values in settings.items()})
    off = '[[skills.config]]\nname = "zqoff"\nenabled = false\n'
    put(machine.home, {".codex/config.toml": SETTINGS[".codex/config.toml"] + off})


class Run(NamedTuple):
    said: list[Loaded]
    sent: set[str]


@pytest.fixture(scope="module", params=[(tool, place) for tool in SIX for place in ("home", "project")], ids="-".join)
def run(request, tmp_path_factory, offline):
    """A project's run has the full home too."""
    tool, place = request.param
    machine = Machine(tmp_path_factory.mktemp("loads").resolve(), offline)
    fill(machine.home, "home")
    switch_off(machine)
    if place == "project":
        fill(machine.project, "project")
    with mock.patch.dict(os.environ, {"HOME": str(machine.home)}, clear=True), Workspace.reading() as workspace:
        scope = workspace.scope("user")
        project = str(machine.project) if place == "project" else ""
        said = Loader(scope.toolbox, Disk(scope.boundary._replace(project=project)), project).loads(tool)
    first = Sessions(offline, machine.home, machine.project).prompt(tool).requests[0]
    # Gemini CLI also draws the project's tree of folders.
    text = re.sub(r"───[^\\]*", "", json.dumps(first, ensure_ascii=False))
    return Run(said, set(MARK.findall(text)))


def marks(things) -> set[str]:
    return {found for loaded in things for found in MARK.findall(f"{loaded.name} {loaded.text}")}


def test_what_we_say_is_in_every_conversation_is_sent(run):
    said = marks(loaded for loaded in run.said if loaded.is_on and loaded.always and loaded.certain)
    assert said
    assert said - run.sent == set()


def test_nothing_else_is_sent(run):
    """What only some editions of a tool read is not counted, so it comes without its text."""
    said = [loaded for loaded in run.said if loaded.is_on and loaded.always]
    perhaps = "\n".join(Path(loaded.path).read_text(encoding="utf-8") for loaded in said if not loaded.certain)
    assert run.sent - marks(said) - set(MARK.findall(perhaps)) == set()


def test_we_know_what_its_own_switches_keep_out(run):
    off = marks(loaded for loaded in run.said if loaded.switched_off_by)
    assert off
    assert off & run.sent == set()
