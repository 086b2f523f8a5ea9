import pytest

from world import read, write

MINE = """# my settings
targets:
  - tool: codex   # daily
    enabled: true
    output_dir: {project}/AGENTS.md
token_budget:
  max_inject_tokens: 4000  # plenty
mine: kept
"""


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("theme", "Dark", "dark"),
        ("language", "zh", "zh"),
        ("delivery", "lean", "lean"),
        ("network_check", "no", "false"),
        ("token_budget.max_inject_tokens", "2,500", "2500"),
        ("default_pack", "core，alpha, custom", "core, alpha, custom"),
        ("default_pack", "", ""),
        ("semantic_fallback", "on", "true"),
        ("semantic_model", "~/models/a: b", "~/models/a: b"),
        ("compress_command", "claude -p 'a # b'", "claude -p 'a # b'"),
        ("output_dir.codex", "{project}/docs/AGENTS.md", "{project}/docs/AGENTS.md"),
        ("output_dir.claude", "~/skills", "~/skills"),
    ],
)
def test_a_setting_is_saved_with_the_comments_kept_and_can_be_undone(world, key, typed, value):
    world.pack()
    file = write(world.root / "config.yaml", MINE)
    world.run("config", key, typed)
    assert world.json("config", key) == value
    assert all(kept in read(file) for kept in ("# my settings", "# daily", "# plenty", "mine: kept"))
    world.run("undo")
    assert read(file) == MINE


@pytest.mark.parametrize(
    ("key", "typed", "advice"),
    [
        ("them", "dark", "Did you mean 'theme'"),
        ("theme", "blue", "system, light, dark"),
        ("max_inject_tokens", "-1", "0 or more"),
        ("network_check", "maybe", "true or false"),
        ("default_pack", "cor", "Did you mean 'core'"),
        ("compress_command", "claude 'open", "no command"),
        ("semantic_model", "a\nb", "one line"),
        ("output_dir.codx", "x", "Did you mean 'codex'"),
        ("output_dir.codex", "docs/{project}", "has to come first"),
        ("output_dir.claude-code", "~/.skills-manager/skills/out", "library"),
    ],
)
def test_a_wrong_value_is_refused_and_nothing_is_saved(world, key, typed, advice):
    file = write(world.root / "config.yaml", MINE)
    assert advice in world.run("config", key, typed, code=2).stderr
    assert read(file) == MINE


def test_an_empty_value_restores_the_default(world):
    for key in ("max_inject_tokens", "output_dir.codex"):
        default = world.json("config", key)
        world.run("config", key, "17")
        world.run("config", key, "")
        assert world.json("config")[key] == default


def test_moving_an_output_switches_no_tool(world):
    (world.home / ".claude").mkdir()
    world.run("config", "output_dir.codex", "{project}/docs/AGENTS.md")
    assert [tool["id"] for tool in world.json("tools", "--user") if tool["enabled"]] == ["claude-code"]
    world.pack()
    world.deliver(tools=["codex"])
    assert "alpha" in read(world.project / "docs/AGENTS.md")


def test_a_slip_in_the_theme_stops_nothing(world):
    write(world.root / "config.yaml", "theme: [blue]\ncompress_command: [my agent, -p]\n")
    values = world.json("config")
    assert values["theme"] == "system" and values["compress_command"] in ("'my agent' -p", '"my agent" -p')
