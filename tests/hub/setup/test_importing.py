import zipfile

import pytest

from world import change, files, git, posix_only, read, split_skill, tree, write

SKILL = "---\nname: {0}\ndescription: About {0}.\n---\nBody of {0}.\n"


def packs(world):
    return {pack["id"]: (pack["load"], pack["globs"]) for pack in world.json("list")}


@pytest.fixture
def scattered(world):
    git(world.project, "init")
    for path, text in {
        "home/.claude/skills/notes/SKILL.md": SKILL.format("notes"),
        "home/.claude/skills/notes/run.sh": "echo\n",
        "home/.codex/skills/notes/SKILL.md": SKILL.format("notes"),
        "home/.codex/skills/notes/run.sh": "echo\n",
        "home/.codex/skills/.system/builtin/SKILL.md": SKILL.format("builtin"),
        "home/.claude/commands/git/ship.md": "---\nargument-hint: [a] [b]\n---\nShip $ARGUMENTS.\n",
        "project/.cursor/skills/notes/SKILL.md": SKILL.format("notes") + "More.\n",
        "project/.cursor/rules/style.mdc": "---\ndescription: Style\nglobs: *.{ts,tsx}\nalwaysApply: false\n---\nUse tabs.\n",
        "project/.github/instructions/ts.instructions.md": '---\napplyTo: "*.ts,*.tsx"\n---\nUse tabs.\n',
        "project/.cursor/rules/asked.mdc": "---\ndescription: When asked\nglobs:\n---\nOn request.\n",
        "project/.clinerules/tone.md": "Be brief.\n",
        "project/.kiro/steering/api.md": "---\ninclusion: fileMatch\nfileMatchPattern: api/**\n---\nVersion it.\n",
        "project/.windsurf/rules/hand.md": "---\ntrigger: manual\n---\nBy hand.\n",
        "project/AGENTS.md": "# Guide\n\n## Build\n\nRun make.\n\n## Test\n\nRun tests.\n",
        "project/CLAUDE.md": "@AGENTS.md\n",
        "project/README.md": "Not a rule.\n",
    }.items():
        write(world.base / path, text)
    return tree(world.project), tree(world.home / ".claude"), tree(world.home / ".codex")


def now(world):
    return tree(world.project), tree(world.home / ".claude"), tree(world.home / ".codex")


def test_with_no_path_everything_is_found_once_and_only_read(world, scattered):
    assert (
        len(world.json("import", "--dry-run", "--project", world.project)["imported"]) == 9 and not world.root.exists()
    )
    world.here("import")
    assert packs(world) == {
        "notes": (None, []),
        "notes-2": (None, []),
        "git-ship": (None, []),
        "style": ("always", ["*.{ts,tsx}"]),
        "asked": (None, []),
        "tone": ("always", []),
        "api": ("always", ["api/**"]),
        "hand": ("manual", []),
        "project-agents": ("always", []),
    }
    library = tree(world.skills, times=True)
    world.here("import")
    assert (tree(world.skills, times=True), now(world)) == (library, scattered)


def test_a_pack_for_each_top_section(world, scattered):
    world.run("import", world.project / "AGENTS.md", "--split")
    texts = [read(world.skills / f"custom/{name}/instructions.md") for name in packs(world)]
    assert list(packs(world)) == ["build", "test"] and "".join(texts) == read(world.project / "AGENTS.md")


def test_take_over_leaves_no_conflict_no_double_and_can_be_undone(world, scattered):
    world.run("init")
    result = world.json("import", "--take-over", "--project", world.project)
    assert len(result["taken_over"]) == 11
    world.run("sync", "--check")
    assert (
        "id=notes" in read(world.home / ".claude/skills/notes/SKILL.md")
        and not (world.home / ".codex/skills/notes").exists()
    )
    assert split_skill(world.home / ".claude/commands/git/ship.md")[0]["argument-hint"] == "[a] [b]"
    agents = read(world.project / "AGENTS.md")
    assert agents.startswith("<!-- skills-manager") and agents.count("Run make.") == 1
    assert world.json("import", "--take-over", "--project", world.project)["imported"] == []
    world.run("undo")
    assert now(world) == scattered and packs(world) == {}


def test_take_over_leaves_what_would_lose_by_it(world):
    write(world.project / "AGENTS.md", "word " * 6000)
    write(world.project / "src/CLAUDE.md", "Only here.\n")
    write(world.project / "CLAUDE.md", "See @docs/style.md for style.\n")
    write(world.project / ".gitignore", "private/\n")
    for name in ("edited", "cloned", "secret", "private"):
        write(world.project / f".codex/skills/{name}/SKILL.md", SKILL.format(name))
    write(world.project / ".codex/skills/cloned/.git/HEAD", "x")
    write(world.project / ".codex/skills/secret/.env", "KEY=1")
    git(world.project, "init")
    before = tree(world.project)
    world.run("import", world.project)
    change(world.skills / "custom/edited/instructions.md", "Body", "Better body")
    message = world.run("import", world.project, "--take-over").stderr
    assert message.count("Not taken over") == 7 and tree(world.project) == before


@posix_only
def test_taking_over_a_link_leaves_what_it_leads_to(world):
    target = write(world.base / "dotfiles/notes/SKILL.md", SKILL.format("notes"))
    (world.home / ".claude/skills").mkdir(parents=True)
    (world.home / ".claude/skills/notes").symlink_to(target.parent)
    world.run("import", "--take-over")
    assert read(target) == SKILL.format("notes") and "id=notes" in read(world.home / ".claude/skills/notes/SKILL.md")


def archive(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in entries.items():
            packed.writestr(name, content)
    return path


@pytest.mark.parametrize("prefix", ["", "notes/", "repo-main\\skills\\notes\\"])
def test_an_archive_is_imported(world, prefix):
    link = zipfile.ZipInfo(prefix + "link")
    link.external_attr = 0o120777 << 16
    path = archive(
        world.base / "notes.skill",
        {prefix + "SKILL.md": SKILL.format("notes"), prefix + "a/b.bin": b"\0", link: "/etc"},
    )
    assert [(one["id"], one["source"]) for one in world.json("import", path)["imported"]] == [
        ("notes", path.as_posix())
    ]
    assert files(world.skills / "custom/notes") == ["a/b.bin", "instructions.md", "skill.yaml"]


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../../out", 1, "outside"),
        ("/out", 1, "outside"),
        ("C:\\out", 1, "outside"),
        ("big", 251 << 20, "250 MiB"),
        ("d/" * 40 + "f", 1, "32 folders"),
    ],
)
def test_nothing_escapes_an_archive_and_limits_hold(world, name, size, cause):
    path = archive(world.base / "bad.zip", {"SKILL.md": SKILL.format("x"), name: bytes(size)})
    (failure,) = world.json("import", path, code=1)["failed"]
    assert cause in failure["reason"] and packs(world) == {}
    assert "can't be unpacked" in world.run("import", write(path, "not a zip"), code=1).stderr
