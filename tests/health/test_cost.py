import json
import time

import pytest

from skills_manager.base.tokens import estimate, listing_tokens
from tool_homes import claude_skill, plugin, rows, settings, skill
from world import write

LONG = ("Use when a long report is needed. " * 9).strip()
BUILT_IN = 6448
"""The characters of Claude Code's own skills."""


def tools(world, *arguments):
    return {tool["tool"]: tool for tool in world.json("health", "cost", *arguments)["tools"]}


def budgets(world, *arguments):
    return {(one["tool"], one["what"]): one for one in world.json("health", "budget", *arguments)["budgets"]}


def claude(world, *arguments):
    return budgets(world, *arguments)["claude-code", "listing"]


def test_three_layers_of_tokens_by_where_a_skill_lives(world):
    notes = "Reference words. " * 50
    claude_skill(world, "mine", "Short.", body="Do it well.", extra={"notes.md": notes, "logo.png": b"\x89PNG\0" * 999})
    skill(world.project / ".claude/skills", "theirs")
    skill(plugin(world, "kit"), "lint")
    tool = tools(world, "--project", world.project, "--per-day", 4)["claude-code"]
    assert [layer["layer"] for layer in tool["layers"]] == ["user", "project", "plugin"]
    user = tool["layers"][0]
    assert (user["listing"], user["body"], user["attachments"]) == (
        listing_tokens("mine", "Short."),
        estimate("Do it well.\n"),
        estimate(notes),
    )
    assert tool["tokens"] == sum(layer["listing"] for layer in tool["layers"])
    assert tool["monthly"] == tool["tokens"] * 4 * 30
    assert "Estimated" in world.run("health", "cost").stdout


def test_doubles_are_counted(world):
    (world.home / ".cursor").mkdir()
    claude_skill(world, "twice")
    skill(world.home / ".agents/skills", "twice")
    found = tools(world)
    assert found["cursor"]["tokens"] == 2 * found["claude-code"]["tokens"] == 2 * found["cursor"]["doubled"]
    assert rows(world)["twice"]["listing"] == found["cursor"]["tokens"]


def test_a_command_block_is_a_double_until_delivery_is_lean(world):
    world.pack()
    world.deliver(tools=["cline"])
    full = tools(world, "--project", world.project)["cline"]
    assert full["doubled"] == full["layers"][0]["rules"] > 0
    world.here("delivery", "lean")
    world.sync()
    assert tools(world, "--project", world.project)["cline"]["tokens"] == full["tokens"] - full["doubled"]


def test_an_edit_shows_though_facts_are_cached(world):
    claude_skill(world, "mine", "Short.")
    before = rows(world)["mine"]["listing"]
    claude_skill(world, "mine", LONG)
    assert rows(world)["mine"]["listing"] > before + 50


def test_eighty_skills_fit_claude_codes_list(world):
    for number in range(80):
        claude_skill(world, f"s{number:02}", LONG[:200])
    found = claude(world)
    assert (found["over"], found["cut"], len(found["listed"])) == (0, [], 80)


def test_over_budget_the_least_used_lose_their_descriptions(world):
    for number in range(30):
        claude_skill(world, f"s{number:02}", LONG)
    settings(world.home, model="claude-sonnet-4-5")
    used = {"s29": {"usageCount": 1, "lastUsedAt": time.time() * 1000}, "s28": "anything"}
    write(world.home / ".claude.json", json.dumps({"skillUsage": used}))
    found = claude(world)
    assert (found["limit"], found["over"]) == (8000, BUILT_IN + 30 * len(f"- s00: {LONG}\n") - 8000)
    assert [(cut["name"], cut["how"]) for cut in found["cut"]] == [(f"s{n:02}", "dropped") for n in range(3, 29)]
    cost = tools(world)["claude-code"]
    assert cost["tokens"] == cost["layers"][0]["listing"] - cost["dropped"] == world.json("health")["tokens"]
    assert cost["monthly"] == cost["tokens"] * 300
    assert "dropped  s24" in world.run("health", "budget").stdout
    world.run("tools", "enable", "claude-code", "--user")
    assert f"{found['over']:,} characters over its limit" in world.run("doctor", code=None).stdout


def parts(world, tool, *arguments):
    return next(bar for bar in world.json("health", *arguments)["tools"] if bar["tool"] == tool)["start"]["parts"]


def test_the_users_own_instructions_count_with_their_imports(world):
    write(world.home / ".claude/CLAUDE.md", "\ufeff@~/notes/all.md\r\n")
    write(world.home / "notes/all.md", "@01-style.md")
    before = parts(world, "claude-code", "--project", world.project)["instructions"]
    write(world.home / ".claude/rules/python.md", f"---\npaths: ['*.py']\n---\n{LONG}")
    assert parts(world, "claude-code", "--project", world.project)["instructions"] == before > 0
    write(world.home / "notes/01-style.md", f"{LONG * 20}\n<!-- {LONG * 20} -->\n")
    added = parts(world, "claude-code", "--project", world.project)["instructions"] - before
    assert added == pytest.approx(estimate(LONG * 20), rel=0.1)


def test_commands_are_listed_unless_only_the_user_can_call_them(world):
    write(world.home / ".claude/commands/git/push.md", "# Push it\nNow.")
    write(world.home / ".claude/commands/typed.md", "---\ndisable-model-invocation: true\n---\nDo it.")
    assert claude(world)["listed"] == ["git:push"]
    assert parts(world, "claude-code")["commands"] == listing_tokens("git:push", "Push it")


def test_claude_code_reads_a_colon_in_a_description(world):
    write(world.home / ".claude/skills/mine/SKILL.md", "---\nname: mine\ndescription: Use when: x\n---\nDo it.\n")
    world.run("tools", "enable", "claude-code", "--user")
    assert claude(world)["used"] == BUILT_IN + len("- mine: Use when: x\n")
    assert "YAML" not in world.run("doctor", code=None).stdout


def test_our_server_counts_where_it_is_registered(world):
    world.pack()
    world.deliver(tools=["cursor"])
    assert parts(world, "cursor", "--project", world.project)["our_server"] == 0
    write(world.project / ".cursor/mcp.json", json.dumps({"mcpServers": {"skills-manager": {"command": "skm"}}}))
    assert parts(world, "cursor", "--project", world.project)["our_server"] > 20


@pytest.mark.parametrize(
    ("values", "limit"),
    [
        ({"skillListingBudgetFraction": 0.02}, 60_000),
        ({"model": "opus[1m]"}, 30_000),
        ({"model": "claude-opus-4-6"}, 8000),
        ({"model": "claude-opus-4-7"}, 30_000),
        ({"model": "claude-sonnet-4-5[1m]"}, 40_000),
        ({"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, 6000),
        ({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "500"}, "skillListingBudgetFraction": 0.02}, 500),
        ({"skillListingBudgetFraction": "much"}, 30_000),
    ],
)
def test_the_users_overrides_move_the_limit(world, values, limit):
    settings(world.home, **values)
    assert claude(world)["limit"] == limit


def test_the_variable_moves_the_limit(world, monkeypatch):
    claude_skill(world, "mine")
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "12000")
    assert claude(world)["limit"] == 12_000


def test_the_cap_on_one_entry_covers_when_to_use(world):
    claude_skill(world, "wordy", "d" * 1000, header=f"when_to_use: {'w' * 999}\n")
    assert claude(world)["cut"] == [{"name": "wordy", "how": "cut", "length": 2002, "kept": 1536}]
    settings(world.project, skillListingMaxDescChars=100)
    assert claude(world, "--project", world.project)["cut"][0]["kept"] == 100


def test_hidden_skills_take_no_room_but_overrides_spare_plugins(world):
    for name in ("off", "named", "typed"):
        claude_skill(world, name)
    claude_skill(world, "manual", header="disable-model-invocation: true\n")
    skill(plugin(world, "kit"), "lint", "Lints.")
    settings(
        world.home,
        skillOverrides={"off": "off", "named": "name-only", "typed": "user-invocable-only", "kit:lint": "off"},
    )
    assert claude(world)["used"] == BUILT_IN + len("- named\n- kit:lint: Lints.\n")


def test_codex_cuts_descriptions_evenly_only_where_it_shows_them(world):
    (world.home / ".codex").mkdir()
    for number in range(70):
        skill(world.home / ".agents/skills", f"s{number}", LONG)
    skill(world.home / ".agents/skills", "brief", "Short.")
    assert budgets(world)["codex", "listing"]["cut"] == []
    write(world.home / ".codex/config.toml", "[features]\nomit_skill_descriptions = false\n")
    found = budgets(world)["codex", "listing"]
    kept = [cut["kept"] for cut in found["cut"]]
    assert len(kept) == 70 and max(kept) - min(kept) <= 4  # a token is four bytes


def test_codex_stops_naming_skills_at_its_limit(world):
    (world.home / ".codex").mkdir()
    names = [f"{'long-' * 10}{number:03}" for number in range(200)]
    for name in names:
        skill(world.home / ".agents/skills", name)
    found = budgets(world)["codex", "listing"]
    fitting = len(found["listed"])
    assert (found["limit"], found["unit"], found["listed"]) == (5440, "tokens", names[:fitting]) and 160 < fitting < 165
    assert [(cut["name"], cut["how"]) for cut in found["cut"]] == [(name, "unlisted") for name in names[fitting:]]


def test_codex_reads_only_so_much_of_agents_md(world):
    (world.home / ".codex").mkdir()
    write(world.project / "AGENTS.md", "x" * 40_000)
    assert budgets(world, "--project", world.project)["codex", "AGENTS.md"]["over"] == 40_000 - 32_768
    write(world.home / ".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert budgets(world, "--project", world.project)["codex", "AGENTS.md"]["over"] == 0
