import json

import pytest

from skills_manager.base.tokens import estimate
from skills_manager.hub.routing.mcp import listing
from skills_manager.hub.workspace import Workspace
from skills_manager.loading.loads import Loader
from world import write


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_tool_is_not_shown_what_it_has_already(world, connect, skill, mode):
    world.pack("listed")
    world.pack("ever", load="always")
    world.pack("routed", load="routed")
    world.deliver(tools=["claude-code"])
    skill("mine", "My steps.")
    write(world.project / ".claude/commands/ship.md", "Ship it.\n")
    claude = connect(name="claude-code", mode=mode)
    shown = claude.tools()
    assert set(shown) == {"routed", "find_skills", "load_skill"}
    assert "First of listed" in claude.call("load_skill", name="listed")
    assert "- listed:" in claude.call("find_skills", task="listed is needed")
    sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in shown.values()]
    with Workspace.reading() as workspace:
        scope = workspace.scope(world.project.as_posix())
        counted = listing.shown_to(scope, "claude-code", Loader.of_disk(scope.toolbox, scope.boundary))
    assert estimate(json.dumps(counted)) == pytest.approx(estimate(json.dumps(sent)), rel=0.05)


@pytest.mark.parametrize("name", ["codex-mcp-client", "a-stranger"])
def test_a_tool_without_the_packs_and_an_unknown_client_get_them_all(world, connect, name):
    world.pack("listed")
    world.deliver(tools=["claude-code"])
    assert set(connect(name=name).tools()) == {"listed"}


def test_claude_code_can_pass_a_prompt_several_words(connect, skill):
    skill("fix", "Fix $0 in $1. All: $ARGUMENTS")
    claude = connect(name="claude-code")
    names = [one.name for one in claude.do("list_prompts").prompts[0].arguments]

    def typed(*words):
        return claude.do("get_prompt", "fix", dict(zip(names, words, strict=False))).messages[0].content.text

    assert typed("bug", "my file", "now") == 'Fix bug in my file. All: bug "my file" now'
    assert "Only the first 40 words" in typed(*["word"] * 50)
