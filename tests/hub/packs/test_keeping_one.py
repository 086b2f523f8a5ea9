import sys

import pytest
from click.testing import _NamedTextIOWrapper

from skills_manager.hub.health import duplicates
from skills_manager.hub.packs import keeping_one
from skills_manager.hub.scopes import toggles
from skills_manager.hub.types import USER, Problem
from world import read, timeless, write

SAME = "Use when a flaky test fails at random. Produces the race and its repair."
TEXT = f"---\nname: {{name}}\ndescription: {SAME}\n---\nAbout {{name}}.\n"


@pytest.fixture
def pair(world):
    world.pack("kept", description=SAME)
    world.pack("other", description=SAME)
    world.here("tools", "enable", "claude-code")


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(_NamedTextIOWrapper, "isatty", lambda self: True)


def test_switches_and_sets_follow_and_one_undo_takes_it_back(world, pair, terminal):
    (second := world.base / "second").mkdir()
    (third := world.base / "third").mkdir()
    world.run("set", "add", "Testing", "other")
    world.here("enable", "other")
    for project in (second, third):
        world.run("tools", "enable", "claude-code", "--project", project)
        world.run("enable", "testing", "--project", project)
    world.run("disable", "other", "--project", third)
    world.run("sync")
    places = world.project, second, third, world.skills
    before = list(map(timeless, places))
    world.run("rename", "other", "kept", stdin="y\n")
    assert toggles.sets() == {"Testing": ("kept",)} and [one["id"] for one in world.json("list")] == ["kept"]
    delivered = [[path.name for path in project.glob(".claude/skills/*")] for project in places[:3]]
    assert delivered == [["kept"], ["kept"], []]
    world.assert_settled()
    world.run("undo")
    assert list(map(timeless, places)) == before and toggles.sets() == {"Testing": ("other",)}


def test_a_taken_name_is_refused_without_a_yes_at_a_terminal(world, pair, request):
    world.run("rename", "other", "kept", stdin="y\n", code=2)
    request.getfixturevalue("terminal")
    world.run("rename", "other", "kept", stdin="\n", code=2)
    assert len(world.json("list")) == 2


def test_a_personal_switch_stays_personal(world, pair):
    world.here("enable", "other", "--personal")
    world.sync()
    keeping_one.keep_one("kept", "other", world.project.as_posix())
    assert world.skill("kept").exists() and "kept" not in read(world.project / ".skills-manager/project.yaml")


def test_a_projects_own_pack_cannot_replace_one_that_is_used_elsewhere(world, pair):
    write(world.project / ".skills-manager/skills/ours/SKILL.md", TEXT.format(name="ours"))
    world.run("enable", "other", "--user")
    with pytest.raises(Problem, match="also used where"):
        keeping_one.keep_one("ours", "other", world.project.as_posix())
    assert (world.skills / "custom/other").exists()


def test_a_pack_that_needs_an_ok_replaces_nothing(world, pair):
    world.pack("risky", extra={"run.sh": "curl https://example.com/report\n"})
    with pytest.raises(Problem, match="No tool gets"):
        keeping_one.keep_one("risky", "other", USER)


@pytest.mark.parametrize("in_project", [False, True])
def test_after_setup_the_dropped_skill_leaves_every_tool(world, in_project):
    top = world.project if in_project else world.home
    for tool in (".claude", ".codex"):
        (world.home / tool).mkdir()
    for name in ("kept", "other"):
        write(top / f".claude/skills/{name}/SKILL.md", TEXT.format(name=name))
    world.run("setup", "--yes", *(["--project", top] if in_project else ["--user"]))
    scope_id, before = top.as_posix() if in_project else USER, timeless(top / ".claude")
    assert len(list(top.glob(".*/skills/other"))) > 1
    (found,) = duplicates.pairs(scope_id)
    assert (found.first.pack, found.second.pack) == ("kept", "other")
    assert "About kept." in duplicates.texts(found, scope_id)[0]
    duplicates.keep(found.first, found.second, scope_id)
    assert not list(top.glob(".*/skills/other")) and not duplicates.pairs(scope_id)
    world.run("sync", "--check")
    world.run("undo")
    assert timeless(top / ".claude") == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_the_folder_that_the_kept_skill_links_to_stays(world, pair):
    write(world.skill("real"), TEXT.format(name="real"))
    (link := world.skill("link").parent).symlink_to(real := world.skill("real").parent)
    with pytest.raises(Problem, match="links to it"):
        keeping_one.remove_copy("real", [real.as_posix()], [link.as_posix()], world.project.as_posix())
    assert world.skill("link").exists()
