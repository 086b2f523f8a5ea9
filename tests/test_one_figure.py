"""Every face gives the same tokens for a tool, and the same for a pack."""

import json
import random

import pytest

from skills_manager.base.paths import USER, real
from skills_manager.hub.app import overview
from skills_manager.hub.health.starting_cost import starting_costs
from skills_manager.hub.packs import saving
from skills_manager.hub.sources import offers, searching
from world import git, write

TOOLS = ("claude-code", "codex", "cursor", "copilot", "gemini-cli", "opencode")
WORDS = ("review", "deploy", "the", "database", "schema", "before", "each", "release", "测试", "notes", "42")


def prose(chance, most):
    return " ".join(chance.choices(WORDS, k=chance.randint(3, most))) + "."


def skill(folder, name, description, more=""):
    return write(folder / name / "SKILL.md", f"---\nname: {name}\ndescription: {description}\n{more}---\nDo it.\n")


def fill(chance, top, level):
    """Some of what people keep in their tools' places."""
    for number in range(chance.randint(1, 4)):
        root = chance.choice((".claude", ".agents", ".cursor"))
        more = chance.choice(("", "", "disable-model-invocation: true\n"))
        skill(top / root / "skills", f"{level}-skill-{number}", prose(chance, 40), more)
    main_files = (".claude/CLAUDE.md", ".codex/AGENTS.md") if level == "home" else ("CLAUDE.md", "AGENTS.md")
    others = {
        **{name: prose(chance, 200) for name in main_files},
        f".claude/commands/{level}-ship.md": f"---\ndescription: {prose(chance, 10)}\n---\nShip $ARGUMENTS.",
        f".claude/agents/{level}-checker.md": f"---\nname: {level}-checker\ndescription: {prose(chance, 20)}\n---\nCheck.",
        f".claude/rules/{level}-style.md": prose(chance, 60),
        f".claude/rules/{level}-sql.md": f"---\npaths: ['**/*.sql']\n---\n{prose(chance, 60)}",
    }
    for name, text in others.items():
        if chance.random() < 0.6:
            write(top / name, text + "\n")


def column(setup, key, scope=-1):
    return {row["tool"]: row[key] for row in setup["scopes"][scope]["tools"]}


def in_status(world, tools, *scope):
    tokens = world.json("status", *scope, code=None)["scopes"][0]["starting_tokens"]
    return {tool: tokens[tool] for tool in tools}


@pytest.mark.parametrize("seed", range(6))
def test_setup_status_health_and_the_app_agree(world, monkeypatch, seed):
    chance = random.Random(seed)
    fill(chance, world.home, "home")
    fill(chance, world.project, "project")
    git(world.project, "init")
    monkeypatch.chdir(world.project)
    tools = chance.sample(TOOLS, chance.randint(2, 4))

    preview = world.json("setup", "--tools", ",".join(tools), "--dry-run")
    done = world.json("setup", "--tools", ",".join(tools), "--yes")

    for number, scope in enumerate((USER, real(world.project))):
        option = ["--user"] if scope == USER else ["--project", scope]
        promised = column(preview, "tokens_after", number)
        health = {bar["tool"]: bar["tokens"] for bar in world.json("health", "cost", *option)["tools"]}
        in_the_app = {cost.tool: cost.tokens for cost in starting_costs(scope)}
        assert any(promised.values())
        assert column(done, "tokens_before", number) == column(preview, "tokens_before", number)
        assert column(done, "tokens_after", number) == promised
        assert in_status(world, tools, *option) == promised
        assert {tool: health[tool] for tool in tools} == promised
        assert {tool: in_the_app[tool] for tool in tools} == promised


@pytest.mark.parametrize("seed", range(6))
def test_discover_the_editor_and_the_list_agree_on_a_pack(world, seed):
    chance = random.Random(seed)
    fill(chance, world.home, "home")
    world.run("setup", "--user", "--yes", "--tools", ",".join(chance.sample(TOOLS, chance.randint(1, 5))))
    source = world.base / "source"
    skill(source, "offered", "Offered to " + prose(chance, 60))
    world.run("source", "add", source)

    def in_the_list():
        return overview.pack_facts(USER)["offered"].tokens

    def in_the_editor():
        return saving.review("offered", USER).preview.listing_tokens

    [found] = world.json("search", "offered")
    [listed] = world.json("add", source)
    promised = found["tokens"]
    assert promised > 0
    assert listed["listing"] == promised

    world.run("add", source, "--skill", "offered", "--yes")
    world.run("disable", "offered", "--user")
    world.run("sync")
    assert in_the_list() == promised
    assert in_the_editor() == promised

    world.run("enable", "offered", "--user")
    world.run("sync")
    in_health = {row["name"]: row["listing"] for row in world.json("health", "--user")["rows"]}
    assert in_the_list() == promised
    assert in_the_editor() == promised
    assert in_health["offered"] == promised


def test_discover_gives_the_figure_of_the_project_that_it_adds_to(world):
    source = skill(world.base / "source", "offered", "Use when a release needs its notes.").parent.parent
    world.run("source", "add", source)
    world.run("tools", "enable", "claude-code", "--user")
    world.here("tools", "enable", *TOOLS)
    project = real(world.project)
    [at_home] = searching.search("offered").results
    [found] = searching.search("offered", scope_id=project).results
    [offer] = offers.propose(found.wish, project).offers
    world.here("add", source, "--skill", "offered", "--yes", "--enable")
    in_the_list = overview.pack_facts(project)["offered"].tokens
    assert found.facts.tokens == in_the_list
    assert offer.facts.tokens == in_the_list
    assert at_home.facts.tokens < in_the_list


def test_a_skill_that_a_tool_lists_twice_costs_double_in_discover_too(world):
    source = skill(world.base / "source", "offered", "Use when a release needs its notes.").parent.parent
    world.run("source", "add", source)
    world.run("delivery", "lean", "--user")
    world.run("tools", "enable", "cursor", "--user")
    [alone] = world.json("search", "offered")
    world.run("tools", "enable", "claude-code", "codex", "--user")
    [doubled] = world.json("search", "offered")
    assert doubled["tokens"] >= 2 * alone["tokens"] - 2


def test_a_rule_with_globs_is_in_neither_setups_figure_nor_that_of_status(world):
    write(world.project / "CLAUDE.md", "Run the tests.\n")
    write(world.project / ".claude/rules/sql.md", "---\npaths: ['**/*.sql']\n---\n" + "Quote every name. " * 500)
    after = column(world.json("setup", "--project", world.project, "--tools", "claude-code", "--yes"), "tokens_after")
    assert 0 < after["claude-code"] < 200
    assert in_status(world, ["claude-code"], "--project", world.project) == after


def test_setup_counts_an_installed_plugin(world):
    plugin = world.home / ".claude/plugins/cache/market/kit/1.0.0"
    skill(plugin / "skills", "notes", "Use when a release needs its notes.")
    installed = {"version": 2, "plugins": {"kit@market": [{"scope": "user", "installPath": str(plugin)}]}}
    write(world.home / ".claude/plugins/installed_plugins.json", json.dumps(installed))
    write(world.home / ".claude/settings.json", json.dumps({"enabledPlugins": {"kit@market": True}}))
    setup = world.json("setup", "--user", "--tools", "claude-code", "--yes")
    assert column(setup, "has") == {"claude-code": {"skills": 1}}
    assert column(setup, "tokens_before")["claude-code"] > 0
    assert column(setup, "tokens_after") == in_status(world, ["claude-code"], "--user")
