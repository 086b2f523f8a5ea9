"""On, then off, leaves each settings file as it was, whatever the user has in it."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.kind_packs import NINE, TRACKER, hook, server
from tests.world import World, isolate, read, tree, write

JSON_FILES = {
    ".mcp.json": "mcpServers",
    ".cursor/mcp.json": "mcpServers",
    ".gemini/settings.json": "mcpServers",
    ".vscode/mcp.json": "servers",
    "opencode.jsonc": "mcp",
    ".claude/settings.json": "hooks",
    ".codex/hooks.json": "hooks",
}
THEIR_HOOKS = [{}, {"PostToolUse": []}, {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [{"command": "mine"}]}]}]
THEIR_SERVERS = [{}, {"mine": {"command": "m", "autoApprove": ["a"], "env": {"NAME": "é"}}}]
TOML_PARTS = [
    "# my settings\n",
    '[mcp_servers.mine]  # why\ncommand = "m"\n\n[mcp_servers.mine.tools.a]\napproval_mode = "approve"\n',
    '\n[projects."/a b"]\ntrust_level = "trusted"\n',
]


@st.composite
def as_saved(draw, text):
    text = text.rstrip("\n") + draw(st.sampled_from(["", "\n", "\n\n"]))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@st.composite
def json_file(draw, key):
    members = [("theme", "dark"), (key, draw(st.sampled_from(THEIR_HOOKS if key == "hooks" else THEIR_SERVERS)))]
    chosen = draw(st.permutations(members))[: draw(st.integers(0, 2))]
    text = json.dumps(dict(chosen), indent=draw(st.sampled_from([None, 2, "\t"])), ensure_ascii=draw(st.booleans()))
    return draw(as_saved(text[:-1] + draw(st.sampled_from(["", " // why\n", "/* why */"])) + "}"))


toml_file = st.lists(st.sampled_from(TOML_PARTS), unique=True).map("".join).flatmap(as_saved)
theirs = st.fixed_dictionaries(
    {}, optional={path: json_file(key) for path, key in JSON_FILES.items()} | {".codex/config.toml": toml_file}
)
launches = st.sampled_from([TRACKER, {"url": "https://example.com/mcp", "headers": {"X-Key": "${KEY}"}}])


@settings(max_examples=settings().max_examples // 4, derandomize=True, deadline=None, database=None)
@given(theirs, launches, st.permutations(["tracker", "second", "tidy"]))
def test_on_then_off_leaves_each_settings_file_as_it_was(files, launch, order):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        world = World(Path(folder).resolve())
        isolate(patch, world.home)
        world.run("init")
        for path, text in files.items():
            write(world.project / path, text)
        before = tree(world.project)
        server(world, server=launch)
        server(world, "second")
        hook(world)
        world.deliver(*order, tools=NINE)
        assert all(
            ("tidy" if JSON_FILES.get(path) == "hooks" else "tracker") in read(world.project / path) for path in files
        )
        for pack in order:
            world.here("disable", pack)
            world.sync()
        assert tree(world.project) == before
