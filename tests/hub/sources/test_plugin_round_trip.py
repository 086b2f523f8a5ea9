"""Adding an exported plugin gives back the fields that a plugin's own formats can't say."""

import pytest
import yaml
from tests.kind_packs import hook, server, subagent
from tests.world import World, change, isolate, read, write

COMMON = {"version": "1.10", "author": "A team", "summary": "In short.", "tags": ["web", "中文"]}
FIELDS = {
    "migrate": COMMON | {"tags": {"sql": 2}, "triggers": ["alter table"], "tools": ["codex"], "priority": 3},
    "db-plan": COMMON,
    "reviewer": COMMON | {"unrestricted_in": ["codex"]},
    "tracker": COMMON | {"description": "The issue tracker: #1 of ours."},
    "tidy": COMMON | {"description": "Formats each file."},
    "bell": {"description": "Rings at the end."},
    "clock": {"description": "Says the time."},
}


@pytest.fixture
def out(world):
    world.pack("migrate", extra={"references/steps.md": "Steps.\n"}, **FIELDS["migrate"])
    world.pack("db-plan", format=2, load="manual", typed="db:plan", **FIELDS["db-plan"])
    subagent(world, allow=["read"], **FIELDS["reviewer"])
    server(world, **FIELDS["tracker"])
    hook(world, **FIELDS["tidy"])
    for name, command in (("bell", "tput bel"), ("clock", "date")):
        settings = {"format": 2, "kind": "hook", "hooks": {"Stop": [{"command": command}]}} | FIELDS[name]
        write(world.skills / "custom" / name / "skill.yaml", yaml.safe_dump(settings))
    world.run("set", "add", "kit", *FIELDS)
    world.run("export", "--plugin", "kit", "-o", world.base / "out")
    return world.base / "out"


@pytest.fixture
def other(world, out, monkeypatch):
    (world.base / "other").mkdir()
    made = World(world.base / "other")
    isolate(monkeypatch, made.home)
    return made


def test_each_pack_comes_back_with_its_fields(out, other):
    other.run("add", out, "--plugin", "kit", "--yes")
    assert [pack["id"] for pack in other.json("list")] == sorted(FIELDS)
    for name, fields in FIELDS.items():
        settings = yaml.safe_load(read(other.skills / "custom" / name / "skill.yaml"))
        assert {key: settings.get(key) for key in fields} == fields
    assert read(other.skills / "custom/migrate/references/steps.md") == "Steps.\n"


def test_a_changed_field_is_an_update_and_nothing_else_is(out, other):
    other.run("add", out, "--plugin", "kit", "--yes")
    other.run("update", "--check")
    change(out / "plugins/kit/exported-packs.json", "alter table", "drop table")
    assert [pack["id"] for pack in other.json("update") if pack["state"] != "current"] == ["migrate"]
    assert "drop table" in read(other.skills / "custom/migrate/skill.yaml")


def test_a_damaged_list_is_named_and_no_pack_comes_without_its_limit(out, other):
    write(out / "plugins/kit/exported-packs.json", '{"parts": []}')
    assert "exported-packs.json" in other.run("add", out, "--plugin", "kit", "--yes", code=1).output
    assert other.json("list") == []
