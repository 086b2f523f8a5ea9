"""`skm setup` at user level: originals stay where they are, and count as delivered there."""

import pytest

from agent_files import THREE, commit, set_up, skill
from world import change, files, git, posix_only, read, tree, write


def set_up_home(world, tools=THREE):
    return world.json("setup", "--user", "--tools", tools, "--yes")["scopes"][0]


@pytest.fixture
def home(world):
    home = world.home
    skill(home / ".claude/skills/one", "First.\n\nMiddle.\n\nLast.")
    write(home / ".claude/skills/one/notes.md", "Notes.\r\n")
    write(home / ".claude/skills/one/.env", "API_KEY=abc\n")
    skill(home / ".codex/skills/two")
    write(
        home / ".claude/commands/backend/new.md",
        "---\ndescription: New\n---\nMake $ARGUMENTS.\n\nWait.\n\nThen test.\n",
    )
    write(home / ".claude/rules/style.md", "Use tabs.\n\nName things well.\n")
    write(home / ".claude/CLAUDE.md", "Call me Sam.\n")
    return home


def tools_files(home, **options):
    return {
        name: one for name, one in tree(home, **options).items() if name.startswith((".cl", ".co", ".ge", ".ag", "dot"))
    }


def pack_file(world, name):
    return world.skills / "custom" / name / "instructions.md"


def test_no_original_changes_and_every_tool_gets_everything(world, home):
    before = tools_files(home, times=True)
    report = set_up_home(world)
    after = tools_files(home, times=True)
    assert {name: after[name] for name in before} == before
    totals = [
        {key: row["has"].get(key, 0) + row["gets"].get(key, 0) for key in report["found"]} for row in report["tools"]
    ]
    assert totals == [{"instruction_files": 1, "rules": 1, "skills": 2, "commands": 1}] * 3
    for name in (".codex/AGENTS.md", ".gemini/GEMINI.md"):
        assert (read(home / name).count("Call me Sam."), read(home / name).count("Use tabs.")) == (1, 1)
        assert "SKILL.md" not in read(home / name)
    assert world.json("setup", "--user", "--yes")["run"] is None
    assert world.json("sync", "--user")["scopes"][0]["changes"] == []


@pytest.mark.parametrize("leaving", [[("undo",)], [("uninstall", "--yes")], [("stop",), ("uninstall", "--yes")]])
def test_leaving_gives_every_byte_back(world, home, leaving):
    before = tools_files(home)
    set_up_home(world)
    for command in leaving:
        world.run(*command)
    assert {name: one for name, one in tools_files(home).items() if name != ".gemini"} == before


def test_an_original_is_rewritten_when_its_pack_changes_and_uninstall_leaves_it(world, home):
    set_up_home(world)
    for name in ("one", "style", "backend-new"):
        write(pack_file(world, name), read(pack_file(world, name)) + "Added.\n")
    world.run("sync")
    world.run("uninstall", "--yes")
    for name in ("skills/one/SKILL.md", "rules/style.md", "commands/backend/new.md"):
        assert read(home / ".claude" / name).endswith("Added.\n")
        assert "skills-manager" not in read(home / ".claude" / name)


def test_off_removes_the_original_and_on_brings_back_its_bytes(world, home):
    set_up_home(world)
    before = read(home / ".codex/skills/two/SKILL.md")
    world.run("disable", "two", "--user")
    world.run("sync")
    assert not [name for name in files(home) if "/two/" in name]
    world.run("enable", "two", "--user")
    world.run("sync")
    assert read(home / ".codex/skills/two/SKILL.md") == before


@pytest.mark.parametrize(
    ("path", "pack", "first", "last"),
    [
        ("skills/one/SKILL.md", "one", "First.", "Last."),
        ("rules/style.md", "style", "Use tabs.", "Name things well."),
        ("commands/backend/new.md", "backend-new", "$ARGUMENTS.\n\n", "Then test."),
    ],
)
def test_an_edit_of_an_original_is_adopted_beside_one_in_the_library(world, home, path, pack, first, last):
    set_up_home(world)
    for round_ in ("A", "B"):  # before and after its first rewrite
        change(home / ".claude" / path, first, f"Here{round_} {first}")
        change(pack_file(world, pack), last, f"There{round_} {last}")
        world.run("sync", code=1)
        world.run("resolve", home / ".claude" / path, "--adopt")
        world.run("sync")
        for text in (read(pack_file(world, pack)), read(home / ".claude" / path).rpartition("---\n")[2]):
            assert (text.count(f"Here{round_}"), text.count(f"There{round_}")) == (1, 1)


def test_a_renamed_pack_keeps_its_originals(world, home):
    set_up_home(world)
    world.run("rename", "style", "my-style")
    world.run("sync")
    world.run("uninstall", "--yes")
    assert "Use tabs." in read(home / ".claude/rules/style.md")


def test_running_it_again_picks_up_what_is_new(world, home):
    set_up_home(world)
    skill(home / ".gemini/skills/three")
    assert {change["pack"] for change in set_up_home(world)["files"]} == {"three"}
    assert (home / ".claude/skills/three/SKILL.md").exists()


def test_each_tool_keeps_its_own_until_the_user_chooses(world):
    claudes = skill(world.home / ".claude/skills/debug", "Claude's way.")
    codexs = skill(world.home / ".codex/skills/debug", "Codex's way.")
    before = read(claudes), read(codexs)
    assert [question["name"] for question in set_up_home(world)["questions"]] == ["debug"]
    world.run("sync")
    assert (read(claudes), read(codexs)) == before
    assert [name for name in files(world.home) if name.endswith("SKILL.md")][2:] == [".gemini/skills/debug/SKILL.md"]
    world.run("resolve", codexs.parent, "--adopt")
    assert "Codex's way." in read(claudes)
    assert "Codex's way." in read(world.home / ".gemini/skills/debug/SKILL.md")


@posix_only
def test_a_link_to_dotfiles_stays_a_source_and_one_between_tools_counts(world):
    home = world.home
    linked = skill(home / "dotfiles/linked")
    skill(home / ".agents/skills/shared")
    (home / ".claude/skills").mkdir(parents=True)
    (home / ".claude/skills/linked").symlink_to(linked.parent)
    (home / ".claude/skills/shared").symlink_to("../../.agents/skills/shared")
    before = tools_files(home)
    assert [change["path"] for change in set_up_home(world)["files"]] == [str(home / ".agents/skills/linked")]
    assert [path.name for path in (world.skills / "custom").iterdir()] == ["shared"]
    change(linked, "Do it.", "Do it now.")
    world.run("sync")
    assert "Do it now." in read(home / ".agents/skills/linked/SKILL.md")
    change(linked, "Do it now.", "Do it.")
    world.run("disable", "linked", "--user")
    world.run("sync")
    assert tools_files(home) == before


def test_a_plain_import_and_switching_all_on_finds_no_conflict(world):
    for number in range(20):
        skill(world.home / (".claude", ".codex")[number % 2] / f"skills/skill-{number}")
    before = tools_files(world.home)
    world.run("import")
    world.run("enable", "--all", "--user")
    assert world.json("sync")["scopes"][0]["conflicts"] == []
    assert before.items() <= tools_files(world.home).items()


def test_a_file_that_equals_ours_but_for_the_header_is_no_conflict(world):
    world.pack()
    world.deliver(tools=["claude-code"])
    plain = "".join(line for line in read(world.skill()).splitlines(True) if "skills-manager" not in line)
    write(world.skill(root=".agents"), plain)
    world.deliver(tools=["codex"])
    assert read(world.skill(root=".agents")) == plain


def test_a_project_alone_leaves_the_home_alone_and_keeps_its_names(world):
    skill(world.home / ".claude/skills/release", "Mine.")
    skill(world.project / ".claude/skills/release", "The team's.")
    before = tools_files(world.home)
    world.here("tools", "enable", "claude-code", "codex")
    world.here("import", "--take-over")
    assert tools_files(world.home) == before
    assert "The team's." in read(world.skill("release", ".agents"))
    set_up_home(world)
    world.sync()
    assert "The team's." in read(world.skill("release", ".agents"))


def test_take_over_of_a_path_covers_that_alone(world, home):
    world.run("import", "--take-over", home / ".claude/skills/one")
    assert [pack["id"] for pack in world.json("list", "--user") if pack["enabled"]] == ["one"]
    assert not (home / ".codex/AGENTS.md").exists()
    assert (home / ".agents/skills/one/notes.md").exists()


def test_the_users_own_text_reaches_a_project_only_as_personal_files(world, home):
    set_up_home(world, "claude-code,cursor")
    commit(world.project)
    set_up(world, "claude-code,cursor")
    assert sorted("Call me Sam." in read(world.project / name) for name in files(world.project)) == [False, True]
    assert git(world.project, "status", "--porcelain") == "?? .skills-manager/\n"


def test_adopting_an_edit_leaves_the_originals_bytes(world):
    path = write(world.home / ".claude/skills/k/SKILL.md", "---\n# Keep me.\nname: k\ndescription: 'K'\n---\nOld.\n")
    set_up_home(world)
    change(path, "Old.", "New.")
    edited = read(path)
    world.run("resolve", path, "--adopt")
    world.run("sync")
    assert read(path) == edited
    assert "New." in read(world.home / ".agents/skills/k/SKILL.md")


def test_status_names_a_new_skill_and_setup_takes_in_new_files(world, home):
    set_up_home(world)
    before = read(home / ".claude/skills/one/SKILL.md")
    skill(home / ".claude/skills/fresh")
    write(home / ".claude/skills/one/more.md", "More.\n")
    assert "Not passed on yet: ~/.claude/skills/fresh." in world.run("status", "--user").stderr
    set_up_home(world)
    assert read(home / ".agents/skills/one/more.md") == "More.\n"
    assert read(home / ".claude/skills/one/SKILL.md") == before


@posix_only
def test_nothing_is_removed_through_a_link_that_an_original_has_become(world, home):
    set_up_home(world)
    target = (home / ".codex/skills/two").rename(home / "dotfiles")
    (home / ".codex/skills/two").symlink_to(target)
    world.run("sync")
    world.run("disable", "two", "--user")
    world.run("sync")
    assert (target / "SKILL.md").exists()


def test_uninstall_names_the_originals_that_were_switched_off(world, home):
    set_up_home(world)
    world.run("disable", "style", "--user")
    world.run("sync")
    assert "skm enable style --user" in world.run("uninstall", "--yes").stderr


def test_personal_text_stays_out_of_git_whatever_happens_to_its_copy(world, home):
    set_up_home(world, "claude-code,cursor")
    set_up(world, "cursor")
    assert files(world.project) == []  # there is no repository to keep it out of
    commit(world.project)
    world.sync()
    copy = world.project / ".cursor/rules/style.mdc"
    write(copy, read(copy) + "By hand.\n")
    world.run("uninstall", "--yes", code=1)
    assert git(world.project, "status", "--porcelain") == ""

    write(copy, "The team's.\n")
    git(world.project, "add", "-f", copy)
    change(world.project / ".skills-manager/project.yaml", "in_place: true", "")
    world.sync(code=1)
    assert "Git tracks this file" in world.resolve(copy, "overwrite", code=1).stderr
    assert read(copy) == "The team's.\n"


def test_a_repository_of_dotfiles_is_offered_no_secret_and_no_state(world, home):
    write(home / ".gitignore", "/.claude/skills/one/.env\n")
    commit(home)
    set_up_home(world)
    assert (world.skills / "custom/one/.env").exists()
    offered = git(home, "status", "--porcelain", "--untracked-files=all")
    assert ".skills-manager/skills/custom/one/notes.md" in offered
    assert ".env" not in offered and "/state/" not in offered


def test_a_command_called_changelog_is_a_command(world, home):
    write(home / ".claude/commands/changelog.md", "Write the changelog.\n")
    write(home / ".claude/commands/README.md", "These are my commands.\n")
    set_up_home(world)
    packs = [one["id"] for one in world.json("list", "--user")]
    assert "changelog" in packs and "readme" not in packs


def test_the_promised_tokens_count_each_copy_that_a_tool_lists(world):
    for number in range(20):
        skill(world.home / f".claude/skills/s{number}")
    promised = {row["tool"]: row["tokens_after"] for row in set_up_home(world, "claude-code,codex,cursor")["tools"]}
    paid = {one["tool"]: one["tokens"] for one in world.json("health", "cost", "--user")["tools"]}
    # Codex also sends the path of each skills folder once, whose length depends on where the test runs.
    assert 0 <= paid.pop("codex") - promised.pop("codex") < 100
    assert promised == pytest.approx(paid, rel=0.1) and paid["cursor"] > 1.5 * paid["claude-code"]


def test_an_original_and_its_adapted_copy_are_no_clash(world):
    write(world.home / ".claude/skills/shared/notes.md", "Notes.\n")
    skill(world.home / ".claude/skills/one", "Read [the notes](../shared/notes.md).")
    set_up_home(world, "claude-code,codex,cursor")
    assert "../shared" not in read(world.home / ".agents/skills/one/SKILL.md")
    assert "Two different skills" not in world.run("doctor", "--user").output
