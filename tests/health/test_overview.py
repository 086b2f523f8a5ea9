import json
import shutil

import pytest

from skills_manager.hub.health import reports
from skills_manager.hub.packs import pack_costs
from tool_homes import call, claude_log, claude_skill, plugin, rows, settings, skill
from world import tree, write

LONG = ("Use when a long report is needed. " * 20).strip()


@pytest.mark.parametrize("report", ["overview", "security", "cost", "budget", "usage", "hooks", "overlap", "profile"])
def test_every_report_works_on_an_empty_machine_and_changes_no_tool(world, report):
    assert world.here("health", report).output.strip()
    claude_skill(world, "mine")
    before = tree(world.home / ".claude"), tree(world.project)
    assert isinstance(world.json("health", report, "--project", world.project), dict)
    assert (tree(world.home / ".claude"), tree(world.project)) == before


@pytest.mark.parametrize(
    "arguments",
    [
        "nonsense",
        "cost .",
        "usage --sarif",
        "security --json --sarif",
        "cost --per-day -1",
        "cost --per-day nan",
        "--per-day 3",
        "profile",
        "security nowhere",
    ],
)
def test_wrong_usage(world, arguments):
    assert not world.run("health", *arguments.split(), code=2).stdout


def test_changes_are_since_the_last_look(world):
    claude_skill(world, "edited")
    gone = claude_skill(world, "gone")
    assert world.json("health")["changes"] == []
    claude_skill(world, "edited", body="Other steps.")
    claude_skill(world, "fresh", LONG)
    shutil.rmtree(gone)
    glance = reports.overview("user", remember=False).changes
    assert glance[:3] == ["New: fresh.", "Changed: edited.", "Gone: gone."] and "Tokens" in glance[3]
    assert world.json("health")["changes"] == glance
    assert world.json("health")["changes"] == []


def test_a_long_list_gets_a_note(world):
    for number in range(30):
        claude_skill(world, f"s{number}")
    assert "lists 30" not in world.run("health").stdout
    claude_skill(world, "last")
    assert "Claude Code lists 31 skills" in world.run("health").stdout


def test_advice_fits_each_kind_of_skill(world):
    world.pack("idle")
    world.pack("wordy", description=LONG)
    world.pack("ever", load="always")
    world.deliver(tools=["claude-code"])
    claude_skill(world, "stale")
    skill(plugin(world, "kit"), "lint")
    assert [one["action"] for one in world.json("health", "--project", world.project)["advice"]] == ["compress"]
    claude_log(world, call("wordy", 1), call("wordy", 2, day=20))
    found = world.json("health", "--project", world.project)
    assert {one["action"]: one["names"] for one in found["advice"]} == {
        "compress": ["wordy"],
        "disable": ["idle"],
        "quarantine": ["stale"],
    }
    assert found["never_used_share"] == 0.75
    assert any("kit" in note and "/plugin" in note for note in found["notes"])


def test_pack_facts_cover_packs_that_are_off(world):
    world.pack()
    world.pack("routed", load="routed")
    world.pack("off", extra={"notes.md": "Some words."})
    world.deliver("alpha", "routed", tools=["claude-code"])
    claude_log(world, call("off", 1, 7))
    facts = reports.pack_facts(world.project.as_posix())
    assert (facts["off"].tools, facts["off"].last_used[:10], facts["routed"].listing) == ((), "2026-03-07", 0)
    assert min(facts["off"].body, facts["off"].attachments) > 0
    assert pack_costs.of_all("user")["off"] > 0
    assert facts["alpha"].listing == rows(world, "--project", world.project)["alpha"]["listing"]


def test_hooks_of_settings_and_plugins_are_checked(world):
    def hooks(command):
        return {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}

    settings(world.home, hooks=hooks("no-such-program-one"))
    write(plugin(world, "kit").parent / "hooks/hooks.json", json.dumps({"hooks": hooks("no-such-program-two")}))
    claude_skill(world, "hooked", header=f"hooks: {json.dumps(hooks('no-such-program-three'))}\n")
    output = world.run("health", "hooks").stdout
    assert all(f"no-such-program-{number}" in output for number in ("one", "two", "three"))


def test_overlap_is_found_across_layers_but_not_among_a_packs_copies(world):
    world.pack()
    world.deliver()
    claude_skill(world, "mine", body="The same steps.")
    skill(plugin(world, "kit"), "theirs", body="The same steps.")
    (pair,) = world.json("health", "overlap", "--project", world.project)["overlaps"]
    assert {(pair["first"], pair["first_layer"]), (pair["second"], pair["second_layer"])} == {
        ("mine", "user"),
        ("kit:theirs", "plugin"),
    }


def test_the_profile_sets_skills_against_the_manifests(world):
    write(world.project / "pyproject.toml", '[project]\ndependencies = ["django"]\n')
    claude_skill(world, "rails-models", "Use when writing Ruby on Rails models.")
    world.pack("django-views", description="Use when writing Django views.")
    found = world.json("health", "profile", "--project", world.project)
    assert (found["foreign"][0][0], found["suggested"][0][0]) == ("rails-models", "django-views")
    assert "rails-models" in world.here("health", "profile").stdout
