import json

from world import change, files, git, read, tree, write


def test_match_gives_reasons_and_nothing_for_an_unrelated_task(world):
    world.run("init", "--starter")
    world.enable()
    assert world.json("match", "请保存网页", "--project", world.project)[0]["id"] == "fetch-page"
    lines = world.run(
        "match", "--stdin", "--project", world.project, stdin='turn this web page into markdown\n\nbake "bread" OR (\n'
    ).stdout
    found = [json.loads(line) for line in lines.splitlines()]
    assert (found[0][0]["id"], found[1:]) == ("fetch-page", [[], []]) and set(found[0][0]) == {"id", "reason", "score"}
    prompt = world.here("prompt", "save page").stdout
    assert (
        "robots.txt" in prompt and "lock file" in prompt and (world.skills / "custom/fetch-page").as_posix() in prompt
    )


def test_thousands_of_routed_packs_cost_one_short_entry(world):
    for number in range(40):
        world.pack(f"p{number}")
    world.deliver()
    listed = world.status()
    world.here("load", "routed", "--all")
    world.sync()
    routed = world.status()
    assert {name.split("/")[2] for name in files(world.project) if "/skills/" in name} == {"find-more-skills"}
    assert (
        "skm prompt" in read(world.project / "AGENTS.md") and read(world.project / "AGENTS.md").count("begin id=") == 1
    )
    assert routed["listing"]["claude-code"] < 50 < 400 < listed["listing"]["claude-code"]
    world.assert_settled()
    world.here("disable", "--all")
    world.sync()
    assert files(world.project) == []


def test_identity_names_the_tool_and_the_repository_and_no_path(world):
    write(world.project / "package.json", '{"name": "shop", "scripts": {"test": "x"}}')
    write(world.project / "pnpm-lock.yaml", "")
    write(world.project / "CLAUDE.md", "Mine.\n")
    world.run("init", "--starter")
    world.deliver("identity", tools=["claude-code", "codex"])
    for name, tool in ((".claude/rules/identity.md", "Claude Code"), ("AGENTS.md", "OpenAI Codex")):
        text = read(world.project / name)
        assert (
            f"You are running in {tool}.\n- Repository: shop\n- Languages: JavaScript\n- Package manager: pnpm\n"
            in text
        )
        assert world.base.name not in text
    world.here("disable", "--all")
    world.sync()
    assert files(world.project) == ["CLAUDE.md", "package.json", "pnpm-lock.yaml"]


def test_shared_weighted_tags_raise_an_alert_and_the_higher_priority_prevails(world):
    world.pack(tags={"web": 2}, triggers=["zap"])
    folder = world.pack("beta", tags={"Web": 1}, priority=5, triggers=["zap"], load="always")
    world.pack("gamma", tags=["web"])
    (alert,) = world.deliver(tools=["codex"])["notes"]
    assert "beta, alpha share the tag 'web'" in alert["message"]
    for text in (read(world.project / "AGENTS.md"), world.here("prompt", "zap").stdout):
        assert text.index("Where this conflicts with `alpha`, this prevails.") < text.index("# alpha")
    change(world.project / "AGENTS.md", "Middle.", "Edited.")
    world.resolve("AGENTS.md", "adopt")
    assert "Edited." in read(folder / "instructions.md") and "prevails" not in read(folder / "instructions.md")


def test_stop_leaves_the_core_packs_and_resume_brings_back_every_byte(world, monkeypatch):
    git(world.project, "init")
    world.pack("base", group="core", triggers=["zap"])
    world.pack(triggers=["zap"], extra={"run.sh": "echo"})
    world.deliver()
    agents = world.project / "AGENTS.md"
    write(
        agents,
        "Above.\n"
        + read(agents).replace("\n\n<!-- skills-manager/1 begin", "\nBetween.\n<!-- skills-manager/1 begin")
        + "Below.\n",
    )
    world.sync()
    git(world.project, "add", "AGENTS.md")
    before = tree(world.project)
    monkeypatch.setattr("skills_manager.sync.plan_context.now", lambda: "2099-01-01T00:00:00Z")
    assert world.run("stop").stdout == f"{agents.as_posix()}\n"
    assert (
        [name for name in files(world.project) if "alpha" in name] == []
        and "alpha" not in read(agents)
        and world.skill("base").exists()
    )
    assert [found["id"] for found in world.json("match", "zap", "--project", world.project)] == ["base"]
    world.assert_settled()
    world.run("resume")
    assert tree(world.project) == before
    world.assert_settled()


def test_a_flag_made_by_hand_stops_too(world):
    world.pack()
    world.deliver()
    before = tree(world.project)
    write(world.root / "_disabled.flag", "")
    assert "emergency stop" in world.run("sync").stderr and files(world.project) == []
    world.run("resume")
    assert tree(world.project) == before
