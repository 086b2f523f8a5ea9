"""A value for which a tool would refuse its settings never reaches them."""

import pytest

from kind_packs import at_home, everywhere, hook, server, subagent
from world import files

REMOTE = {"url": "https://example.com/mcp"}
WRONG = [
    (server, {"for_tool": {"codex": {"startup_timeout_sec": "30s"}}}, "startup_timeout_sec"),
    (server, {"for_tool": {"Codex": {"tool_timeout_sec": -1}}}, "tool_timeout_sec"),
    (server, {"for_tool": {"codex": {"env": {"PORT": 80}}}}, "env"),
    (server, {"for_tool": {"codex": {"tools": {"drop": {"approval_mode": "never"}}}}}, "tools"),
    (server, {"for_tool": {"codex": {"bearer_token_env_var": "NAME"}}}, "bearer_token_env_var"),
    (server, {"server": REMOTE, "for_tool": {"codex": {"cwd": "here"}}}, "cwd"),
    (server, {"for_tool": {"opencode": {"timeout": 1.5}}}, "timeout"),
    (subagent, {"for_tool": {"opencode": {"color": "blue"}}}, "color"),
    (subagent, {"for_tool": {"opencode": {"maxSteps": 0}}}, "maxSteps"),
    (hook, {"hooks": {"Stop": [{"command": "scripts/tidy.sh", "async": "later"}]}}, "async"),
]


@pytest.mark.parametrize(("make", "values", "key"), WRONG)
def test_a_wrong_value_is_named_with_its_line_and_written_nowhere(world, make, values, key):
    make(world, "odd")
    world.run("tools", "enable", "codex", "opencode", "--user")
    world.run("enable", "odd", "--user")
    make(world, "odd", **values)
    result = world.run("sync", "--user", code=1)
    assert f"`{key}`" in result.output
    assert "skill.yaml:" in result.output
    assert [name for name in files(world.home) if name.startswith((".codex", ".config"))] == []


def test_right_values_and_fields_that_we_do_not_know_pass(world):
    own = {"startup_timeout_sec": 30, "default_tools_approval_mode": "prompt", "next_years_field": [1]}
    server(world, for_tool={"codex": own})
    everywhere(world, "tracker", tools=["codex"])
    assert own.items() <= at_home(world, "codex").items()
