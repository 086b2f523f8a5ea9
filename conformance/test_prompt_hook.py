"""What the real clients make of the prompt hook's replies."""

import json
import re
import sys
from pathlib import Path

import pytest

from .clients import PROCESSOR
from .machine import put

SESSION = "11111111-1111-4111-8111-111111111111"
TASK = "write a postgres schema migration and its rollback"
STEPS = "Lock the table <first> & then copy it."


@pytest.fixture
def hooked(machine):
    description = "Use when writing a postgres schema migration & its <rollback>."
    files = {"skill.yaml": f"description: {description}\ntriggers: [zap]\nload: routed\n", "instructions.md": STEPS}
    put(machine.root / "skills/custom/migrate", files)
    machine.offline.run(["true"], machine.home, machine.project)  # writes the clients' settings
    machine.skm("enable", "migrate", "--user")
    machine.skm("hook", "install", "claude-code", "codex", "gemini-cli")
    return machine


def with_our_source(*command):
    """The clients get a clean environment, and the hook must still run this checkout."""
    return [f"PYTHONPATH={':'.join(filter(None, sys.path))}", *command]


def claude(machine, prompt, option="--resume", call=None):
    """The conversation in the last request."""
    program = str(machine.offline.modules / f"@anthropic-ai/claude-code-linux-{PROCESSOR}/claude")
    mock = [sys.executable, str(Path(__file__).with_name("answering_model.py"))]
    client = with_our_source("ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL={url}", program, "--print", prompt)
    command = ["env", f"MOCK_CALL={json.dumps(call) if call else ''}", *mock, "env", *client]
    command += [option, SESSION, "--permission-mode", "default"]
    return json.dumps(
        json.loads(machine.offline.run(command, machine.home, machine.project))["requests"][-1]["messages"]
    )


def gemini(machine, prompt, call=None):
    mock = [sys.executable, str(Path(__file__).with_name("mock_model.py"))]
    client = with_our_source("GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL={url}", "gemini", "-m", "gemini-2.5-pro")
    command = ["env", f"MOCK_CALL={json.dumps(call) if call else ''}", *mock, "env", *client, "--prompt", prompt]
    return json.dumps(
        json.loads(machine.offline.run(command, machine.home, machine.project))["requests"][-1]["contents"]
    )


def pointer_in(conversation):
    (found,) = re.findall(r"- migrate: (.*?)\\n  (\S+/migrate/SKILL\.md)", conversation)
    return found


def uses(machine):
    (row,) = [one for one in json.loads(machine.skm("health", "usage", "--json"))["skills"] if one["name"] == "migrate"]
    return row["sources"]


def test_claude_code_gets_a_pointer_and_may_read_its_file(hooked):
    conversation = claude(hooked, TASK, "--session-id")
    _, file = pointer_in(conversation)
    assert STEPS not in conversation and uses(hooked) == {}
    assert STEPS in claude(hooked, "go on", call={"name": "Read", "input": {"file_path": file}})
    assert uses(hooked) == {"claude-code": 1}


def test_claude_code_gets_a_triggered_pack_once_and_again_after_compaction(hooked):
    assert claude(hooked, "zap", "--session-id").count(STEPS) == 1
    assert claude(hooked, "zap again").count(STEPS) == 1
    claude(hooked, "/compact")
    assert claude(hooked, "go on").count(STEPS) == 0
    assert claude(hooked, "zap").count(STEPS) == 1


def test_geminis_pointer_arrives_unchanged_and_it_may_read_the_file(hooked):
    about, file = pointer_in(gemini(hooked, "zap"))
    assert json.loads(f'"{about}"') == "Use when writing a postgres schema migration and its \u2039rollback\u203a."
    assert STEPS in gemini(hooked, "zap", call={"name": "read_file", "input": {"file_path": file}})
    assert uses(hooked) == {"gemini-cli": 1}


def test_codex_accepts_both_entries(hooked):
    listing, _ = hooked.clients.ask_codex("hooks/list")
    found = {one["eventName"]: one["matcher"] for one in listing["hooks"]}
    assert found == {"userPromptSubmit": None, "sessionStart": "compact|clear"}
    assert listing["warnings"] == listing["errors"] == []
