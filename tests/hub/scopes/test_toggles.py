import getpass

from world import files, read, tree, write


def delivered(world):
    world.sync()
    return sorted(name.split("/")[2] for name in files(world.project))


def test_a_set_stays_live(world):
    for name in ("alpha", "beta", "gamma"):
        world.pack(name)
    world.run("set", "add", "Back End", "alpha", "beta")
    world.enable("back-end", tools=["claude-code"])
    assert delivered(world) == ["alpha", "beta"]
    world.run("set", "add", "back end", "gamma")
    world.run("set", "remove", "back-end", "alpha")
    assert delivered(world) == ["beta", "gamma"]
    world.here("disable", "beta")
    assert delivered(world) == ["gamma"]
    world.here("enable", "beta")
    assert delivered(world) == ["beta", "gamma"]
    assert world.json("set") == [{"name": "Back End", "packs": ["beta", "gamma"]}]
    world.run("set", "delete", "back-end")
    assert delivered(world) == []


def test_all_means_the_packs_there_are_now(world):
    world.pack()
    world.enable(tools=["claude-code"])
    world.pack("later")
    assert delivered(world) == ["alpha"]


def test_toggles_are_logged_and_can_be_undone(world):
    world.pack(version="2")
    settings = write(
        world.project / ".skills-manager/project.yaml", "# Team\r\nmine: 1.10\r\nTools: [codex]  # all we use\r\n"
    )
    before = read(settings)
    world.here("enable", "ALPHA")
    assert read(settings) == before + "packs:\r\n  - alpha\r\n"
    (run,) = world.json("log", "--pack", "alpha")
    assert run["toggles"] == [{"scope": world.project.as_posix(), "change": "on", "pack": "alpha", "version": "2"}]
    assert (run["who"], run["action"]) == (getpass.getuser(), "enable")
    world.run("undo")
    assert read(settings) == before


def test_the_default_scope_is_the_project_around_here(world, monkeypatch):
    world.pack()
    assert "--project" in world.run("enable", "alpha", code=2).stderr
    world.here("tools", "enable", "claude-code")
    monkeypatch.chdir(write(world.project / "src/x", "").parent)
    world.run("enable", "alpha")
    world.run("sync")
    assert world.skill().exists()


def test_mistakes_change_nothing(world):
    world.pack()
    world.here("enable", "alpha", "nope", code=2)
    assert "Did you mean 'codex'" in world.here("tools", "enable", "codx", code=2).stderr
    world.run("enable", "alpha", "--project", world.base / "absent", code=2)
    world.run("enable", "alpha", "--project", world.home, code=2)
    assert (list(world.project.iterdir()), world.json("project"), (world.base / "absent").exists()) == ([], [], False)


def test_a_misspelt_key_does_not_switch_everything_off(world):
    world.pack()
    world.deliver()
    before, settings = tree(world.project), world.project / ".skills-manager/project.yaml"
    write(settings, read(settings).replace("packs:", "pack:"))
    assert "Did you mean 'packs'" in world.here("sync", code=1).stderr
    assert tree(world.project) == before


def test_dry_run_check_and_diff_show_the_plan_and_write_nothing(world):
    world.pack()
    world.enable()
    before = tree(world.base, times=True), tree(world.root, times=True)
    planned = world.json("sync", "--dry-run")["scopes"][1]["changes"]
    world.run("sync", "--check", code=1)
    assert (tree(world.base, times=True), tree(world.root, times=True)) == before
    assert "+First of alpha." in world.run("diff").stdout
    assert world.sync()["changes"] == planned != []
    world.run("sync", "--check")


def test_removing_a_pack_ends_its_personal_switch_too(world):
    world.pack(), world.pack("beta")
    world.enable("beta")
    world.here("enable", "alpha", "--personal")
    world.run("remove", "alpha")
    world.pack()
    assert [pack["id"] for pack in world.json("list", "--project", world.project) if pack["enabled"]] == ["beta"]
