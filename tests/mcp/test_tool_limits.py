"""A pack that is limited to some tools reaches no other through the server."""

import pytest

from mcp import MCPError


@pytest.fixture(autouse=True)
def packs(world):
    world.pack("open")
    world.pack("narrow", tools=["codex"])
    world.enable(tools=["claude-code", "codex"])


def test_the_tool_that_it_names_gets_it(connect):
    codex = connect(name="codex-mcp-client")
    assert set(codex.tools()) == {"open", "narrow"}
    assert "First of narrow" in codex.call("narrow")
    assert "First of narrow" in codex.do("get_prompt", "narrow").messages[0].content.text
    assert "First of narrow" in codex.do("read_resource", "skill://narrow/SKILL.md").contents[0].text


@pytest.mark.parametrize("name", ["claude-code", "a-stranger"])
def test_another_client_reaches_it_in_no_way(connect, name):
    client = connect(name=name)
    assert set(client.tools()) == {"open"}
    assert [prompt.name for prompt in client.do("list_prompts").prompts] == ["open"]
    assert [resource.name for resource in client.do("list_resources").resources] == ["open"]
    assert "narrow" not in client.call("find_skills", task="narrow is needed")
    assert "There is no skill" in client.call("load_skill", name="narrow", error=True)
    with pytest.raises(MCPError, match="There is no skill"):
        client.do("get_prompt", "narrow")
    with pytest.raises(MCPError, match="There is no resource"):
        client.do("read_resource", "skill://narrow/SKILL.md")


def test_it_is_named_to_a_client_that_we_do_not_know(connect):
    client = connect(name="a-stranger")
    client.tools()
    assert "'narrow' is for some tools only" in client.stderr
