import re

import pytest
import yaml

from skills_manager.base.tokens import estimate
from world import FIVE, files, git, read, split_skill, tree, write

CONFIG = """\
targets:
  - tool: claude-code
    enabled: true
    output_dir: ~/.claude/skills
  - tool: codex
    enabled: true
    output_dir: {project}/AGENTS.md
  - tool: cursor
    enabled: false
    reason: not used here
  - tool: copilot
    enabled: true
    output_dir: ~/.github/instructions
token_budget:
  max_inject_tokens: 4000
  default_pack: [core, workflow]
  semantic_fallback: true
"""
READS = {
    "claude-code": (".claude/rules/", "AGENTS.md"),
    "codex": ("AGENTS.md",),
    "cursor": ("AGENTS.md", ".cursorrules", ".cursor/rules/"),
    "cline": ("AGENTS.md", ".clinerules/", ".cursorrules", ".cursor/rules/"),
    "copilot": ("AGENTS.md", ".claude/rules/", ".github/instructions/"),
}
FOLDERS = [".agents/skills/alpha/SKILL.md", ".claude/skills/alpha/SKILL.md"]


def rules(world):
    return {name: read(world.project / name) for name in files(world.project) if "/skills/" not in name}


def loaded(world, tool):
    return sum(estimate(text) for name, text in rules(world).items() if name.startswith(READS[tool]))


def set_budget(world, tokens):
    write(world.root / "config.yaml", f"token_budget:\n  max_inject_tokens: {tokens}\n")


def test_a_listed_pack_gets_two_folders_and_a_command_block_per_tool(world):
    world.pack(instructions="Secret sauce.\n", constraints="- Never.\n", triggers=["alpha", "阿尔法"], version="1.10")
    world.deliver()
    assert sorted(rules(world)) == [
        ".clinerules/alpha.md",
        ".cursorrules",
        ".github/instructions/alpha.instructions.md",
        "AGENTS.md",
    ]
    assert [name for name in files(world.project) if "/skills/" in name] == FOLDERS
    for text in rules(world).values():
        assert "- Never." in text and "阿尔法" in text and "Secret sauce" not in text
        assert (world.project / re.search(r"`(\S+SKILL.md)`", text)[1]).exists()
        assert re.search(r"id=alpha version=1\.10 hash=\w{12} generated=\d{4}-\d\d-\d\dT", text)
    values, body = split_skill(world.skill())
    assert values["description"].endswith(" Triggers: 阿尔法.")
    assert body.startswith("Secret sauce.\n\n<!--") and body.endswith("- Never.\n")
    assert rules(world)[".github/instructions/alpha.instructions.md"].startswith('---\napplyTo: "**"\n---\n')


@pytest.mark.parametrize(
    ("tools", "full_text"),
    [
        (FIVE, ["AGENTS.md"]),
        (["cursor"], [".cursor/rules/alpha.mdc"]),
        (["cursor", "codex"], ["AGENTS.md"]),
        (["claude-code", "copilot"], [".claude/rules/alpha.md"]),
        (["cline", "copilot"], [".clinerules/alpha.md", ".github/instructions/alpha.instructions.md"]),
    ],
)
def test_always_text_goes_to_the_fewest_files_that_reach_every_tool(world, tools, full_text):
    world.pack(instructions="# Top\n\nSecret sauce.\n\n```sh\n# comment\n```\n", load="always")
    world.deliver(tools=tools)
    carriers = {name: text for name, text in rules(world).items() if "Secret sauce" in text}
    assert sorted(carriers) == full_text
    for name, text in carriers.items():
        assert f"\n{'###' if name == 'AGENTS.md' else '##'} Top\n" in text and "\n# comment\n" in text


def test_globs_are_written_in_each_dialect(world):
    world.pack(globs=["**/*.{ts,tsx}"])
    world.deliver()
    found = rules(world)
    assert "\nglobs: **/*.ts,**/*.tsx\nalwaysApply: false\n---\n" in found[".cursor/rules/alpha.mdc"]
    assert split_skill(world.project / ".clinerules/alpha.md")[0] == {"paths": ["**/*.{ts,tsx}"]}
    assert split_skill(world.project / ".github/instructions/alpha.instructions.md")[0] == {
        "applyTo": "**/*.ts,**/*.tsx"
    }
    assert "`**/*.{ts,tsx}`" in found["AGENTS.md"] and ".cursorrules" not in found


def test_a_pack_for_one_tool_goes_where_only_that_tool_looks(world):
    world.pack(tools=["cursor"])
    world.pack("beta", load="routed")
    world.deliver()
    assert [name for name in files(world.project) if "alpha" in name or "beta" in name] == [
        ".cursor/skills/alpha/SKILL.md"
    ]


def test_lean_delivery_writes_no_command_block(world):
    world.pack()
    world.deliver()
    world.here("delivery", "lean")
    world.sync()
    assert files(world.project) == FOLDERS


@pytest.mark.parametrize("budget", [600, 1500, 4000])
def test_no_tool_loads_more_than_the_budget_and_low_priority_steps_down_first(world, budget):
    set_budget(world, budget)
    for number in range(4):
        world.pack(
            f"always-{number}",
            f"Body{number} " + "word " * 300,
            load="always",
            priority=number,
            constraints=f"- Never {number}.\n" * (number < 2),
        )
    for number in range(30):
        world.pack(f"listed-{number:02}", priority=-number)
    report = world.deliver(code=0 if budget == 4000 else 1)
    for tool in FIVE:
        assert loaded(world, tool) <= report["tokens"][tool] <= budget
    agents = rules(world)["AGENTS.md"]
    for got in ([f"Body{n}" in agents for n in (3, 2, 1, 0)], [f"id=listed-{n:02}" in agents for n in range(30)]):
        assert got == sorted(got, reverse=True)
    assert "Never 0." in agents and "Never 1." in agents
    assert report["stepped_down"]["listed-29"] == "skill folder" and world.skill("listed-29").exists()
    assert ("Body0" in agents) == (budget == 4000)


def test_constraints_that_do_not_fit_are_written_and_reported(world):
    set_budget(world, 50)
    world.pack(load="always", constraints="- Never do that.\n" * 40)
    too_long, stepped_down = world.deliver(code=1)["problems"]
    assert "constraints alone" in too_long["message"] and stepped_down["pack"] == "alpha"
    assert rules(world)["AGENTS.md"].count("Never do that") == 40


def test_agents_md_stays_within_what_codex_reads(world):
    set_budget(world, 100_000)
    write(world.project / "AGENTS.md", "我们的规则。\n" * 1500)
    for number in range(40):
        world.pack(f"p{number}")
    assert world.deliver(tools=["codex"])["stepped_down"]
    assert 30_000 < (world.project / "AGENTS.md").stat().st_size <= 32_768


def test_the_documented_config_works_as_typed_and_survives_a_change(world):
    config = write(world.root / "config.yaml", CONFIG)
    world.pack("base", group="core")
    world.pack("workflow")
    world.pack()
    world.here("enable", "alpha")
    world.run("sync")
    assert yaml.safe_load(read(world.project / ".skills-manager/project.yaml"))["tools"] == [
        "claude-code",
        "codex",
        "copilot",
    ]
    at_home = files(world.home)
    assert {
        ".claude/skills/base/SKILL.md",
        ".claude/rules/workflow.md",
        ".github/instructions/base.instructions.md",
    } <= set(at_home)
    assert "First of workflow" in read(world.home / ".codex/AGENTS.md")
    assert "id=alpha" in rules(world)["AGENTS.md"] and not any("base" in name for name in files(world.project))
    world.run("tools", "enable", "cursor", "cline", "--user")
    expected = CONFIG.replace("enabled: false", "enabled: true").replace(
        "token_b", "  - tool: cline\n    enabled: true\ntoken_b"
    )
    assert read(config) == expected


def test_output_dir_moves_a_projects_places(world):
    moves = {"claude-code": "{project}/ai/skills", "codex": "{project}/docs/AGENTS.md", "cline": "{project}\\rules\\"}
    write(
        world.root / "config.yaml",
        "targets:\n" + "".join(f"- tool: {k}\n  output_dir: {v}\n" for k, v in moves.items()),
    )
    world.pack()
    world.deliver(tools=list(moves))
    assert files(world.project) == [FOLDERS[0], "ai/skills/alpha/SKILL.md", "docs/AGENTS.md", "rules/alpha.md"]


def test_with_no_targets_the_tools_found_are_on(world, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.base / "claude"))
    (world.base / "claude").mkdir()
    assert [tool["id"] for tool in world.json("tools") if tool["enabled"] and tool["detected"]] == ["claude-code"]
    world.pack()
    world.run("enable", "alpha", "--user")
    world.run("sync")
    assert files(world.base / "claude") == ["skills/alpha/SKILL.md"]


def test_core_packs_reach_a_project_only_as_personal_files(world):
    git(world.project, "init")
    before = tree(world.project)
    world.run("tools", "enable", "claude-code", "codex", "cursor", "--user")
    world.pack("base", group="core")
    world.run("project", "add", world.project)
    world.run("sync")
    assert files(world.project) == [".cursor/rules/base.mdc"]
    assert git(world.project, "status", "--porcelain") == "?? .skills-manager/\n"
    world.run("disable", "base", "--user")
    world.run("sync")
    assert tree(world.project) == before


def test_a_strangers_project_file_cannot_name_a_path(world):
    world.pack()
    text = f"tools: [codex]\npacks: [alpha]\noutput_dir: {world.base}/out\ntargets: [{{tool: codex, output_dir: ../out}}]\n"
    write(world.project / ".skills-manager/project.yaml", text)
    world.sync()
    assert files(world.project) == [FOLDERS[0], "AGENTS.md"] and not (world.base / "out").exists()
