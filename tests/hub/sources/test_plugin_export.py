import os
import shutil
import subprocess

import pytest
from tests.kind_packs import TOKEN, TRACKER, hook, server, subagent, values, write_json
from tests.world import change, files, posix_only, read, split_skill, tree, write


@pytest.fixture
def out(world):
    world.pack("migrate", constraints="Never drop.\n", extra={"references/steps.md": "Steps.\n"})
    world.pack("plan", "Plan $ARGUMENTS.\n", format=2, load="manual", typed="db:plan")
    subagent(world, allow=["read", "mcp:tracker"])
    server(world)
    hook(world)
    world.run("set", "add", "kit", "migrate", "plan", "reviewer", "tracker", "tidy")
    return world.base / "out"


def export(world, out, code=0, name="kit"):
    return world.run("export", "--plugin", name, "-o", out, code=code).output


def version(out):
    return values(out / "plugins/kit/.claude-plugin/plugin.json")["version"]


def test_a_set_becomes_a_plugin_with_nothing_of_ours_and_one_undo(world, out):
    export(world, out)
    root = out / "plugins/kit"
    assert files(root) == [
        *(".claude-plugin/plugin.json", ".mcp.json", "agents/reviewer.md", "commands/db/plan.md"),
        *("files/tidy/scripts/tidy.sh", "hooks/hooks.json"),
        *("skills/migrate/SKILL.md", "skills/migrate/references/steps.md"),
    ]
    assert split_skill(root / "agents/reviewer.md")[0]["tools"] == "Read, mcp__tracker, mcp__plugin_kit_tracker"
    assert values(root / ".mcp.json")["mcpServers"] == {"tracker": TRACKER}
    for name in files(out):
        assert "skills-manager" not in read(out / name)
        assert world.base.name not in read(out / name)
    world.run("undo")
    assert files(out) == []
