import zipfile

import pytest

from world import files, read, split_skill, tree, write


def test_init_creates_the_root_and_never_replaces_a_file(world):
    world.run("init")
    assert "*.md text eol=lf" in read(world.root / ".gitattributes")
    write(world.root / "config.yaml", "# mine\n")
    world.run("init", "--starter")
    write(world.skills / "core/workflow/instructions.md", "Mine.\n")
    world.run("init", "--starter")
    assert (read(world.root / "config.yaml"), read(world.skills / "core/workflow/instructions.md")) == (
        "# mine\n",
        "Mine.\n",
    )


def test_new_list_and_show(world):
    folder = world.run("new", "Release Notes", "--description", "Use when: releasing. Produces notes.").stdout.strip()
    (listed,) = world.json("list")
    assert (listed["id"], listed["name"], listed["path"]) == ("release-notes", "Release Notes", folder)
    assert listed["description"] == "Use when: releasing. Produces notes."
    assert "step by step" in world.run("show", "Release Notes").stdout
    assert "==> .cursorrules" in world.here("show", "release-notes", "--tool", "cursor").stdout
    assert "already" in world.run("new", "release_notes", code=2).stderr
    assert "Did you mean 'release-notes'" in world.run("show", "release-note", code=2).stderr


def test_a_skill_md_folder_is_read_in_place_beside_another_apps_files(world):
    skill = write(
        world.skills / "plain/SKILL.md", "---\nname: plain\ndescription: d\nversion: 1.10\nhidden: true\n---\nBody\n"
    )
    write(world.root / "their.db", b"\0\1")
    before = tree(world.skills)
    world.deliver()
    assert split_skill(world.skill("plain")) == (
        {"name": "plain", "description": "d", "version": 1.1, "hidden": True},
        "Body\n",
    )
    assert "version=1.10 " in read(world.skill("plain"))
    assert (tree(world.skills), skill.exists(), (world.root / "their.db").read_bytes()) == (before, True, b"\0\1")


def test_a_projects_own_pack_wins(world):
    world.pack(instructions="From the library.\n")
    folder = world.here("new", "alpha").stdout.strip()
    write(world.base / folder / "instructions.md", "From the project.\n")
    world.deliver()
    assert split_skill(world.skill())[1] == "From the project.\n"


@pytest.mark.parametrize(
    ("file", "content", "where", "cause"),
    [
        ("skill.yaml", "description: d\nload: allways\n", "skill.yaml:2", "Did you mean 'always'"),
        ("skill.yaml", "description: d\npriority: high\n", "skill.yaml:2", "whole number"),
        ("skill.yaml", "description: d\nid: ../x\n", "skill.yaml:2", "can't be an id"),
        ("skill.yaml", "name: x\n", "skill.yaml:1", "no description"),
        ("skill.yaml", "description: d\nformat: 3\n", "skill.yaml", "newer"),
        ("skill.yaml", "description: 中文".encode("gbk"), "skill.yaml:1", "UTF-8"),
        ("instructions.md", "text".encode("utf-32"), "instructions.md:1", "UTF-8"),
        ("instructions.md", " \n", "instructions.md:1", "empty"),
        ("SKILL.md", "---\ndescription: never closed\n", "SKILL.md:1", "never ends"),
    ],
)
def test_one_broken_pack_names_file_line_and_fix_and_stops_no_other(world, file, content, where, cause):
    world.pack("good")
    write(world.pack("bad") / file, content)
    world.enable("good")
    message = world.here("sync", code=1).stderr
    assert f"bad/{where}: " in message and cause in message and "Fix: " in message
    assert world.skill("good").exists()


def test_two_packs_with_one_id(world):
    world.pack("alpha", "The first.\n")
    world.pack("copy", "The copy.\n", id="alpha")
    assert "is taken by" in world.run("list", code=1).stderr
    world.deliver(code=1)
    assert "The first." in read(world.skill())


@pytest.mark.parametrize(
    ("description", "text", "finding"),
    [
        ("Produces a report.", "x", "when to use"),
        ("Use when it rains.", "x", "what the pack produces"),
        ("Use when asked: first read it, then write a report, finally send it.", "x", "retells the steps"),
        (None, "Run /home/me/run.sh", "absolute path"),
        (None, "Run `/scripts/save.py`", "absolute path"),
        (None, "Run C:\\tools\\run.exe", "absolute path"),
        (None, "Run scripts\\run.py", "backslashes"),
        (None, "See [it](docs/gone.md#top).", "is dead"),
    ],
)
def test_lint_finds(world, description, text, finding):
    world.pack(instructions=f"Intro\n\n{text}\n", **({"description": description} if description else {}))
    (found,) = world.json("lint", code=1)
    assert finding in found["message"] and found["fix"]
    assert (found["file"].rpartition("/")[2], found["line"]) == (
        ("skill.yaml", 1) if description else ("instructions.md", 3)
    )


def test_lint_passes_look_alikes(world):
    text = "[a](my%20file.md) [b](https://x.example/home/a) [c](#top) `[d](no)` ~/home/x GET /api/users a\\nb\n```\n[e](no)\n```\n"
    world.pack(instructions=text, extra={"my file.md": "x"}, description="当需要总结时使用，生成一份报告。")
    assert world.json("lint") == []


def test_remove_goes_to_the_trash_and_the_original_stays(world):
    original = write(world.base / "in/alpha/SKILL.md", "---\ndescription: d\n---\nBody\n")
    write(original.parent / ".env", "KEY=1")
    world.run("import", world.base / "in")
    world.deliver()
    before = tree(world.skills)
    world.run("remove", "alpha")
    world.sync()
    assert (files(world.project), world.json("list"), original.exists()) == ([], [], True)
    assert [item["id"] for item in world.json("restore")] == ["alpha"]
    world.run("restore", "alpha")
    assert (tree(world.skills), world.json("restore")) == (before, [])


def test_history_shows_and_restores_versions(world):
    folder = world.pack(instructions="One.\n", extra={"a.bin": b"\0\1"})
    world.deliver()
    first = tree(folder)
    (folder / "a.bin").unlink()
    world.pack(instructions="Two.\n", extra={"b.txt": "b"}, version="2")
    world.sync()
    write(folder / "instructions.md", "Three, never synced.\n")
    assert [(v["number"], v["current"]) for v in world.json("history", "alpha")] == [(3, True), (2, False), (1, False)]
    assert "+One." in world.run("history", "alpha", "--show", 1).stdout
    world.run("history", "alpha", "--restore", 1)
    assert tree(folder) == first
    world.run("history", "alpha", "--restore", 3)
    assert read(folder / "instructions.md") == "Three, never synced.\n"
    world.run("history", "alpha", "--restore", 9, code=2)


def test_a_packs_text_cannot_steer_the_terminal(world):
    world.pack(instructions="a\x1b]0;title\x07b\n")
    assert "a\\x1b]0;title\\x07b" in world.run("show", "alpha").stdout


@pytest.mark.parametrize("name", ["我的\u3000项目", "my\xa0work"])
def test_a_wide_space_above_the_library_breaks_no_pack(world, name):
    world.project = world.base / name
    write(world.project / ".skills-manager/skills/alpha/SKILL.md", "---\ndescription: d\n---\nText.\n")
    world.deliver("alpha")
    assert split_skill(world.skill())[1] == "Text.\n"


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_archive_is_refused_with_its_cause(world, method):
    path = world.base / "skill.zip"
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("SKILL.md", " ".join(map(str, range(500))))
    data = path.read_bytes()
    write(path, data[:50] + b"\xff" * 40 + data[90:])
    (failed,) = world.json("import", path, code=1)["failed"]
    assert "can't be unpacked" in failed["reason"] and "None" not in failed["reason"]
