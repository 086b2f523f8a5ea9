import pytest

from skills_manager.base.tokens import estimate, listing_tokens
from tool_homes import call, claude_log, claude_skill, plugin, rows, settings, skill
from world import write

LONG = ("Use when a long report is needed. " * 9).strip()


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


def test_over_budget_the_least_used_lose_their_descriptions(world):
    for number in range(30):
        claude_skill(world, f"s{number:02}", LONG)
    claude_log(world, *(call(f"s{number:02}", number) for number in range(24)))
    found = claude(world)
    assert (found["limit"], found["over"]) == (8000, 30 * len(f"- s00: {LONG}\n") - 8000)
    assert [(cut["name"], cut["how"]) for cut in found["cut"]] == [(f"s{n}", "dropped") for n in range(24, 29)]
    cost = tools(world)["claude-code"]
    assert cost["dropped"] > 0 and cost["monthly"] == (cost["tokens"] - cost["dropped"]) * 300
    assert "dropped  s24" in world.run("health", "budget").stdout


@pytest.mark.parametrize(
    ("values", "limit"),
    [
        ({"skillListingBudgetFraction": 0.02}, 16_000),
        ({"model": "opus[1m]"}, 40_000),
        ({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "500"}, "skillListingBudgetFraction": 0.02}, 500),
        ({"skillListingBudgetFraction": "much"}, 8000),
    ],
)
def test_the_users_overrides_move_the_limit(world, values, limit):
    settings(world.home, **values)
    assert claude(world)["limit"] == limit


def test_the_variable_moves_the_limit(world, monkeypatch):
    claude_skill(world, "mine")
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "30000")
    assert claude(world)["limit"] == 30_000


def test_the_cap_on_one_entry_covers_when_to_use(world):
    claude_skill(world, "wordy", "d" * 1000, header=f"when_to_use: {'w' * 999}\n")
    assert claude(world)["cut"] == [{"name": "wordy", "how": "cut", "length": 2000, "kept": 1536}]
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
    assert claude(world)["used"] == len("- named\n- kit:lint: Lints.\n")


def test_codex_cuts_descriptions_evenly_only_where_it_shows_them(world):
    (world.home / ".codex").mkdir()
    for number in range(70):
        skill(world.home / ".agents/skills", f"s{number}", LONG)
    skill(world.home / ".agents/skills", "brief", "Short.")
    assert budgets(world)["codex", "listing"]["cut"] == []
    write(world.home / ".codex/config.toml", "[features]\nomit_skill_descriptions = false\n")
    found = budgets(world)["codex", "listing"]
    kept = [cut["kept"] for cut in found["cut"]]
    assert len(kept) == 70 and max(kept) - min(kept) <= 1
    assert sum(len(LONG) - one for one in kept) == found["over"]


def test_codex_stops_naming_skills_at_its_limit(world):
    (world.home / ".codex").mkdir()
    names = [f"{'long-' * 10}{number:03}" for number in range(200)]
    for name in names:
        skill(world.home / ".agents/skills", name)
    found = budgets(world)["codex", "listing"]
    fitting = found["limit"] // (found["used"] // 200)
    assert [(cut["name"], cut["how"]) for cut in found["cut"]] == [(name, "unlisted") for name in names[fitting:]] != []


def test_codex_reads_only_so_much_of_agents_md(world):
    (world.home / ".codex").mkdir()
    write(world.project / "AGENTS.md", "x" * 40_000)
    assert budgets(world, "--project", world.project)["codex", "AGENTS.md"]["over"] == 40_000 - 32_768
    write(world.home / ".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert budgets(world, "--project", world.project)["codex", "AGENTS.md"]["over"] == 0
