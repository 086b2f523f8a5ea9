"""Each client loads our subagents, MCP servers and hook. The cases come from `confirmed` in `tools.yaml`."""

import functools
import json
import re
from typing import NamedTuple

import pytest

from skills_manager.adapters.kinds import hook

from .agent_setup import LEVELS, AgentSetup, confirmed
from .machine import put
from .mock_model import tools_in
from .sessions import SIX, TOKEN, Session, Sessions

_COMPLAINT = re.compile(r"warn|invalid|unknown|unrecogni|ignor|skipp|duplicate|conflict|fail|error loading", re.I)
# The mock refuses each request, a subagent's too, and the clients run with no terminal or sandbox.
_NOT_ABOUT_SETTINGS = re.compile(r"Recorded\.|bubblewrap|runs non-interactively|Look failed|256-color|True color")
_READING_TOOLS = {
    "claude-code": {"Read", "Grep", "Glob", "DeferredToolPlaceholder"},
    "copilot": {"view", "grep", "glob", "skill", "sql"},  # `sql` is its session's own scratch database
    "gemini-cli": {"read_file", "grep_search", "glob", "complete_task"},
    "opencode": {"read", "grep", "glob"},
    "cline": {"read_files", "search_codebase"},
}
_DELEGATIONS = {
    "gemini-cli": {"name": "invoke_agent", "input": {"agent_name": "reading-agent", "prompt": "Look."}},
    "cline": {"name": "subagent_reading_agent", "input": {"prompt": "Look."}},
    "opencode": {"name": "task", "input": {"subagent_type": "reading-agent", "description": "Look", "prompt": "Look."}},
}


class Seen(NamedTuple):
    session: Session
    logs: dict[str, list[dict]]


@pytest.fixture(scope="module")
def setups(tmp_path_factory, offline):
    """A home for each level, in a path with a space, and synced twice. Tests share them."""
    made = {level: AgentSetup(tmp_path_factory.mktemp(level).resolve() / "a b", offline, level) for level in LEVELS}
    assert [setup.sync()["changes"] for setup in made.values()] == [[], []]
    return made


@pytest.fixture(scope="module")
def seen(setups):
    """One session of each client, in which the model delegates to the read-only subagent where it can."""

    @functools.cache
    def run(level, tool):
        setup, logs = setups[level], ("local-plain", "local-token", "local-cwd", "hook")
        for name in logs:
            setup.take_log(name)
        session = setup.sessions.prompt(tool, call=_DELEGATIONS.get(tool))
        return Seen(session, {name: setup.take_log(name) for name in logs})

    return run


def first_request(session):
    return next(request for request in session.requests if "free-agent" in json.dumps(request))


@pytest.mark.parametrize(("level", "tool"), confirmed("subagents"))
def test_each_subagent_is_offered_once(seen, level, tool):
    request = json.dumps(first_request(seen(level, tool).session))
    counts = [request.count(f"Use to try {name}.") for name in ("free-agent", "reading-agent", "editing-agent")]
    assert counts == ([1, 0, 0] if tool == "codex" else [1, 1, 1])  # Codex can't enforce a limit


@pytest.mark.parametrize(("level", "tool"), [case for case in confirmed("subagents") if case[1] != "codex"])
def test_the_read_only_subagent_has_no_writing_tool(setups, seen, level, tool):
    if tool in _DELEGATIONS:
        session = seen(level, tool).session
    else:
        session = setups[level].sessions.prompt(tool, "--agent", "reading-agent")
    its_own = [request for request in session.requests if "You are the reading-agent." in json.dumps(request)]
    assert {name for request in its_own for name in tools_in(request)} == _READING_TOOLS[tool]
    assert len(set(tools_in(first_request(seen(level, tool).session))) - _READING_TOOLS[tool]) > 3


def test_copilot_takes_its_own_file_before_claude_codes(setups):
    project = setups["project"].project
    claudes = project / ".claude/agents/free-agent.md"
    text = claudes.read_text(encoding="utf-8")
    claudes.write_text(text.replace("You are the", "Only Claude Code's"), encoding="utf-8")
    try:
        requests = json.dumps(setups["project"].sessions.prompt("copilot", "--agent", "free-agent").requests)
    finally:
        claudes.write_text(text, encoding="utf-8")
    assert ("You are the free-agent." in requests, "Only Claude Code's" in requests) == (True, False)


def test_opencode_asks_before_an_edit_and_keeps_env_files_unread(setups):
    agent = json.loads(setups["user"].sessions.command("opencode", "debug", "agent", "editing-agent").output)
    last = {(rule["permission"], rule["pattern"]): rule["action"] for rule in agent["permission"]}
    assert (last["edit", "*"], last["read", "*.env"], last["read", "*.env.*"]) == ("ask", "deny", "deny")
    assert {name for name, is_on in agent["tools"].items() if is_on} == {"read", "edit", "write"}


@pytest.mark.parametrize(("level", "tool"), confirmed("mcp"))
def test_each_server_starts_once_and_gets_its_variable(setups, seen, level, tool):
    session, logs = seen(level, tool)
    assert (len(logs["local-plain"]), [start["token"] for start in logs["local-token"]]) == (1, [TOKEN])
    # Cline has no way to name a variable in a header.
    with_token = {} if tool == "cline" else {"remote-token": f"Bearer {TOKEN}"}
    assert session.authorizations == {"remote-plain": None} | with_token
    # Claude Code ignores `cwd`, and in a project Copilot shares its file.
    has_cwd = tool != "claude-code" and (level, tool) != ("project", "copilot")
    assert [start["cwd"] for start in logs["local-cwd"]] == [str(setups[level].project / "deep")] * has_cwd


@pytest.mark.parametrize(("level", "tool"), confirmed("mcp"))
def test_each_server_is_listed_once(setups, seen, level, tool):
    if tool == "codex":  # it keeps a server's tools out of the first request
        names = [
            row["name"] for row in json.loads(setups[level].sessions.command(tool, "mcp", "list", "--json").output)
        ]
    elif tool == "claude-code":  # so does it
        events = map(json.loads, seen(level, tool).session.output.splitlines())
        names = next(event["tools"] for event in events if event.get("subtype") == "init")
    else:
        names = tools_in(first_request(seen(level, tool).session))
    for server in ("local-plain", "local-token", "remote-plain"):
        assert sum(server in name for name in names) == 1


@pytest.mark.parametrize("tool", SIX)
@pytest.mark.parametrize("level", LEVELS)
def test_no_client_complains_of_its_settings(setups, seen, level, tool):
    lines = seen(level, tool).session.errors.splitlines()
    assert [line for line in lines if _COMPLAINT.search(line) and not _NOT_ABOUT_SETTINGS.search(line)] == []
    if tool == "claude-code":  # with `--print` it keeps quiet
        report = setups[level].sessions.command(tool, "doctor").output
        assert ("Claude Code doctor" in report, "Invalid" in report) == (True, False)


@pytest.mark.parametrize(("level", "tool"), confirmed("pack_hooks"))
def test_the_hook_fires_once(setups, seen, level, tool):
    if tool == "codex":  # it runs a hook only once that is trusted in its terminal UI
        listing, printed = setups[level].clients.ask_codex("hooks/list")
        assert [one["eventName"] for one in listing["hooks"]] == ["userPromptSubmit"]
        assert (listing["warnings"], listing["errors"], re.findall("configWarning(?!.*bubblewrap).*", printed)) == (
            [],
            [],
            [],
        )
    else:
        inputs = seen(level, tool).logs["hook"]
        assert [(one["hook_event_name"], one["prompt"]) for one in inputs] == [("UserPromptSubmit", "hi")]


def fired_from_a_sub_folder(setup, tool):
    setup.take_log("hook")
    Sessions(setup.offline, setup.home, setup.project / "deep/down").prompt(tool)
    return len(setup.take_log("hook"))


@pytest.mark.parametrize("tool", ["claude-code", "copilot"])
@pytest.mark.parametrize("level", LEVELS)
def test_the_hook_fires_once_from_a_sub_folder(request, setups, level, tool):
    if (level, tool) == ("project", "claude-code"):
        reason = "Claude Code reads `.claude/settings.json` only in the folder where it starts."
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert fired_from_a_sub_folder(setups[level], tool) == 1


def test_a_personal_hook_fires_once_from_a_sub_folder(tmp_path, offline):
    setup = AgentSetup(tmp_path.resolve() / "a b", offline, "project")
    setup.skm("disable", "noting-hook")
    setup.skm("enable", "noting-hook", "--personal")
    setup.sync()
    assert [fired_from_a_sub_folder(setup, tool) for tool in ("claude-code", "copilot")] == [1, 1]


def test_we_know_each_event_of_claude_code(machine):
    put(machine.project, {".claude/settings.json": '{"hooks": {"NoSuchEvent": []}}'})
    report = Sessions(machine.offline, machine.home, machine.project).command("claude-code", "doctor").output
    assert set(re.findall(r"Valid events: (.*)", report)[0].split(", ")) == set(hook.EVENTS)


def test_we_know_which_of_those_events_codex_has(machine):
    group = {"hooks": [{"type": "command", "command": "true"}]}
    put(machine.home, {".codex/hooks.json": json.dumps({"hooks": {event: [group] for event in hook.EVENTS}})})
    listing, _ = machine.clients.ask_codex("hooks/list")
    assert {one["eventName"].lower() for one in listing["hooks"]} == {
        event.lower() for event in hook.EVENTS_OF["codex"]
    }
