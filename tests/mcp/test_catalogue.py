"""What a client is offered."""

import base64
import json

import pytest
from mcp.extensions.skills.client import SkillsClient

from mcp import MCPError
from skills_manager.base.tokens import estimate
from world import SHARED, change, needs_corpus, wait_for, write


def test_folders_are_served_with_no_library_and_none_is_made(world, skill, connect):
    header = "description: Build it.\nwhen_to_use: Before a release.\nargument-hint: [target]\nallowed-tools: Bash Read"
    folder = skill("group/my_build", "All: $ARGUMENTS. First: $0. $1.50, $5 and \\$1. In ${CLAUDE_SKILL_DIR}", header)
    write(world.project / ".claude/commands/web/deploy.md", "Deploy the site.")
    write(world.project / ".claude/commands/api/deploy.md", "Deploy the API.")
    write(world.project / ".claude/commands/run_command.md", "Not the real one.")
    write(world.project / ".claude/commands/README.md", "About these commands.")
    write(world.project / ".claude/skills/broken/SKILL.md", "---\nname: broken\n")
    write(world.project / ".claude/commands/binary.md", b"\xff\xfe\0")
    write(world.project / ".claude/commands/lone.md", '---\ndescription: "\\ud800"\nwhen_to_use: {a: [1]}\n---\nText.')
    server = connect()

    tools = server.tools()
    assert sorted(tools) == ["deploy", "lone", "my_build", "run-command", "web-deploy"]
    assert tools["my_build"].description == "Build it. When to use: Before a release. Allowed tools: Bash Read."
    assert tools["my_build"].input_schema["properties"] == {"args": {"type": "string", "description": "[target]"}}
    args = '"a b" $0 c d e f'
    assert server.call("my_build", args).startswith(
        f"All: {args}. First: a b. $1.50, $5 and $1. In {folder.as_posix()}\n"
    )
    assert server.call("web-deploy", "now") == "Deploy the site.\n\nARGUMENTS: now"
    assert sorted(prompt.name for prompt in server.do("list_prompts").prompts) == sorted(tools)
    assert server.do("get_prompt", "deploy", {"args": "v2"}).messages[0].content.text.endswith("API.\n\nARGUMENTS: v2")
    assert "Did you mean 'deploy'" in server.call("deplo", error=True)
    assert "as a string" in server.call("deploy", ["x"], error=True)
    assert "switched off" in server.call("run_command", command="echo hi", error=True)
    assert (server.stderr.count("never ends"), server.stderr.count("not UTF-8")) == (1, 1)
    assert not world.root.exists()


def test_packs_that_are_on_come_once_and_the_stop_leaves_the_core(world, skill, connect):
    world.pack("alpha", constraints="Never guess.\n")
    world.pack("routed", load="routed")
    world.pack("off")
    world.pack("base", group="core")
    world.deliver("alpha", "routed")
    world.run("import", skill("imported", "The original."))
    world.here("enable", "imported")
    skill("foreign", "Text.")
    server = connect(SKILL2MCP_ENABLE_RUN_COMMAND="true")
    everything = ["alpha", "base", "foreign", "imported", "routed", "run_command"]

    assert sorted(server.tools()) == everything
    assert server.call("alpha").endswith("## Constraints\n\nNever guess.")
    assert "no skill" in server.call("off", error=True)

    world.run("stop", code=None)
    assert sorted(server.tools()) == ["base"]
    assert [resource.uri for resource in server.do("list_resources").resources] == ["skill://base/SKILL.md"]
    assert "no skill" in server.call("load_skill", name="foreign", error=True)
    assert "switched off" in server.call("run_command", command="echo hi", error=True)
    world.run("resume", code=None)
    assert sorted(server.tools()) == everything

    world.here("disable", "alpha")
    assert world.skill("alpha").exists() and "alpha" not in server.tools()


def test_past_the_budget_the_rest_can_be_found_and_loaded(world, skill, connect):
    for number in range(520):
        world.pack(f"pack-{number}", priority=int(number == 77))
    skill("zebra", "Count the stripes of $0.", "description: Identify zebras by their stripes.")
    write(world.root / "config.yaml", "token_budget:\n  max_inject_tokens: 600\n")
    world.here("enable", "--all")
    server = connect()

    tools = server.tools()
    assert list(tools)[:3] == ["find_skills", "load_skill", "pack-77"] and "zebra" not in tools
    sent = [tool.model_dump(by_alias=True, exclude_unset=True) for tool in tools.values()]
    assert 500 < estimate(json.dumps({"tools": sent})) <= 600
    assert server.call("find_skills", task="which zebra has these stripes").startswith("- zebra: Identify")
    assert server.call("load_skill", "Marty", name="zebra") == "Count the stripes of Marty."
    assert server.do("list_resources").next_cursor
    assert len(server.do(SkillsClient(server.client).list_skills).skills) == 521


def test_files_are_resources_that_the_skills_client_verifies(world, skill, connect):
    extra = {"docs/a b.md": "Guide\r\n", "docs/deep/logo.png": b"\x89PNG\xff", ".env": "TOKEN=stand-in"}
    world.pack("alpha", extra=extra, frontmatter={"license": "MIT", "metadata": {"level": 2}})
    world.pack("off")
    world.here("enable", "alpha")
    skill("odd", "Text.", "description: Its header is too long for clients.\nnotes: " + "x" * 70_000)
    server = connect()
    skills = SkillsClient(server.client)

    [alpha] = server.do(skills.list_skills).skills
    assert (alpha.name, alpha.frontmatter["metadata"]) == ("alpha", {"level": 2})
    assert "can't carry" in server.stderr and "odd" in server.tools()
    assert server.do(skills.get_skill, alpha.uri).skill == alpha
    assert "First of alpha." in server.do(skills.read_file, alpha).text
    assert server.do(skills.read_file, alpha, "docs/a b.md").text == "Guide\r\n"
    logo = server.do("read_resource", "skill://alpha/docs/deep/logo.png").contents[0]
    assert (base64.b64decode(logo.blob), logo.mime_type) == (b"\x89PNG\xff", "image/png")
    listed = server.do(skills.read_directory, "skill://alpha/docs").resources
    assert [(item.uri, item.mime_type) for item in listed] == [
        ("skill://alpha/docs/a%20b.md", "text/markdown"),
        ("skill://alpha/docs/deep", "inode/directory"),
    ]
    assert ".env" not in server.call("alpha") + str(server.do("list_resources")) + str(alpha)
    for path in ("alpha/.env", "alpha/../off/instructions.md", "alpha/%2e%2e/off/skill.yaml", "off/SKILL.md"):
        with pytest.raises(MCPError, match="no resource"):
            server.do("read_resource", f"skill://{path}")


def test_a_client_that_shakes_hands_hears_of_edits(world, skill, connect):
    folder = skill("one", "Text.")
    server = connect(mode="legacy")
    assert server.client.server_capabilities.tools.list_changed
    change(folder / "SKILL.md", "A skill.", "Edited.")
    wait_for(lambda: len(server.heard) >= 3)
    assert server.heard[:3] == [f"notifications/{kind}/list_changed" for kind in ("tools", "prompts", "resources")]
    assert server.tools()["one"].description == "Edited."


def test_a_client_that_subscribes_hears_of_toggles(world, connect):
    world.pack("alpha")
    world.run("project", "add", world.project)
    server = connect()
    with server.portal.wrap_async_context_manager(server.client.listen(tools_list_changed=True)) as events:
        world.here("enable", "alpha")
        assert type(server.portal.start_task_soon(events.__anext__).result(30)).__name__ == "ToolsListChanged"
    assert list(server.tools()) == ["alpha"]


@needs_corpus
def test_real_skills_load_and_verify(world, connect):
    server = connect(SKILL2MCP_SKILL_DIRS=str(SHARED / "corpus"))
    client = SkillsClient(server.client)
    skills = server.do(client.list_skills).skills
    assert len(skills) == len(server.do("list_prompts").prompts) > 20
    for skill in skills[:: len(skills) // 3]:
        assert server.do(client.read_file, skill).text and server.call("load_skill", name=skill.name)


@pytest.mark.parametrize(("name", "value"), [("SKILL2MCP_TIMEOUT", "soon"), ("SKILL2MCP_WORKDIR", "nowhere")])
def test_a_wrong_variable_is_named(world, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = world.run("mcp", code=2)
    assert name in result.stderr and not result.stdout


def test_a_manual_skill_is_a_prompt_and_nothing_else(world, skill, connect):
    world.pack("git-ship", load="manual", typed="git:ship")
    world.enable()
    skill("release", "Release it.", "description: Releases.\ndisable-model-invocation: true")
    server = connect()
    assert (server.tools(), server.do("list_resources").resources) == ({}, [])
    assert sorted(prompt.name for prompt in server.do("list_prompts").prompts) == ["git:ship", "release"]
    assert "First of git-ship" in server.do("get_prompt", "git:ship", {}).messages[0].content.text
    assert "no skill" in server.call("release", error=True)
    assert "no skill" in server.call("load_skill", name="git-ship", error=True)
    assert server.call("find_skills", task="release") == "No skill fits this task."
