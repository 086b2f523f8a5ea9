import os
import subprocess
import sys

import pytest
from skills_ref import validate

from skills_manager.adapters import ids
from world import SKM, change, files, read, split_skill, tree, write


def skill(world, folder, header, body="Body.\n"):
    return write(world.base / "in" / folder / "SKILL.md", f"---\n{header}\n---\n{body}")


def imported(world, code=0):
    return world.json("import", world.base / "in", code=code)


def test_values_that_strict_yaml_refuses_are_text(world):
    skill(world, "alpha", "description: Use when: x\nglobs: *.json\nargument-hint: [a] [b]")
    imported(world)
    change(world.skills / "custom/alpha/skill.yaml", "delivery: lean", "delivery: full")
    world.deliver()
    assert split_skill(world.skill())[0] == {
        "name": "alpha",
        "description": "Use when: x",
        "globs": "*.json",
        "argument-hint": "[a] [b]",
    }
    assert "\nglobs: *.json\n" in read(world.project / ".cursor/rules/alpha.mdc")


def test_one_broken_skill_fails_alone(world):
    skill(world, "good", "description: d")
    bad = skill(world, "bad", "description: d\ntags: [open")
    result = imported(world, code=1)
    assert [one["id"] for one in result["imported"]] == ["good"]
    assert result["failed"][0]["source"] == bad.as_posix() and f"{bad.as_posix()}:3: " in result["failed"][0]["reason"]


def test_a_bom_crlf_and_an_ascii_locale_change_nothing(world):
    folder = world.pack(instructions="# 🎉\n\n中文\n", constraints="- 不\n", description="Use when 🎉.", load="always")
    world.deliver()
    before = tree(world.project, times=True)
    for file in (*folder.iterdir(), world.project / ".skills-manager/project.yaml"):
        write(file, "\ufeff" + read(file).replace("\n", "\r\n"))
    environment = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "ascii",
    }
    subprocess.run([*SKM, "sync"], env=environment, check=True)
    assert tree(world.project, times=True) == before
    assert "🎉" in subprocess.run([*SKM, "list"], env=environment, check=True, capture_output=True).stdout.decode()


@pytest.mark.parametrize("description", ["word " * 400 + "end", "🎉" * 900, "a --- b"])
def test_an_awkward_description_loads_everywhere_and_loses_nothing(world, description):
    world.pack(description=description)
    world.deliver()
    values, body = split_skill(world.skill())
    assert validate(world.skill().parent) == [] and len(values["description"].encode("utf-16-le")) <= 2048
    assert description in values["description"] + body and world.json("list")[0]["description"] == description


def test_a_missing_description_comes_from_the_text(world):
    write(world.base / "in/alpha/SKILL.md", "# Title\n\nDoes one thing.\n")
    imported(world)
    world.deliver()
    assert split_skill(world.skill()) == (
        {"name": "alpha", "description": "Does one thing."},
        "# Title\n\nDoes one thing.\n",
    )


def test_awkward_names_get_distinct_stable_portable_ids(world, monkeypatch):
    names = ["代码审查", "代码检查", "ns:brand", "../x", "con", "Case", "case", "x" * 70]
    for number, name in enumerate(names):
        skill(world, f"技能{number}", f'name: "{name}"\ndescription: d{number}')
    first = imported(world)["imported"]
    assert len({one["id"] for one in first if ids.is_legal(one["id"])}) == len(names)
    assert sorted(pack["name"] for pack in world.json("list")) == sorted(names)
    world.deliver()
    assert [validate(world.skill(one["id"]).parent) for one in first] == [[]] * len(names)
    monkeypatch.setenv("SKILLS_MANAGER_ROOT", str(world.base / "another"))
    assert imported(world)["imported"] == first


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that tells case apart")
def test_library_folders_that_differ_only_in_case_are_two_packs(world):
    for name in ("Notes", "notes"):
        write(world.skills / name / "SKILL.md", f"About {name}.")
    assert [pack["id"][:6] for pack in world.json("list")] == ["notes", "notes-"]


def test_a_nested_skill_is_a_pack_of_its_own_and_listed_once(world):
    write(skill(world, "outer", "description: o").parent / "notes.md", "n")
    write(skill(world, "outer/parts/inner", "description: i").parent / "own.md", "i")
    imported(world)
    world.deliver()
    assert files(world.project / ".claude/skills") == [
        "inner/SKILL.md",
        "inner/own.md",
        "outer/SKILL.md",
        "outer/notes.md",
    ]


def test_companions_named_like_a_packs_own_files_survive(world):
    folder = skill(world, "alpha", "description: d").parent
    for name in ("instructions.md", "skill.yaml"):
        write(folder / name, f"My {name}")
    imported(world)
    world.deliver()
    assert (
        split_skill(world.skill())[1] == "Body.\n"
        and read(world.skill().parent / "instructions.md") == "My instructions.md"
    )


def test_our_own_output_is_not_imported(world):
    world.pack(load="always")
    world.deliver()
    assert world.json("import", world.project)["imported"] == []


def test_importing_again_changes_nothing_even_after_an_edit(world):
    for folder, body in (("a/x", "One.\n"), ("b/x", "One.\n"), ("c/x", "Two.\n")):
        skill(world, folder, "name: x\ndescription: d", body)
    assert [one["id"] for one in imported(world)["imported"]] == ["x", "c-x"]
    write(world.skills / "custom/x/instructions.md", "Edited.\n")
    assert imported(world)["imported"] == []


def test_a_windows_path_is_a_local_path_and_stored_paths_use_slashes(world):
    assert "no such file or folder" in world.run("import", "Q:\\skills", code=2).stderr
    world.pack(extra={"a/b.txt": "x"})
    world.deliver()
    assert "\\\\" not in read(world.root / "state/audit.jsonl") + read(world.root / "state/projects.json")


@pytest.mark.skipif(os.name != "nt", reason="junctions are NTFS's")
def test_a_junction_is_a_link(world):
    folder = world.pack()
    subprocess.run(
        ["cmd", "/c", "mklink", "/J", folder / "out", write(world.base / "outside/x", "x").parent], check=True
    )
    assert len(world.deliver()["notes"]) == 1 and files(world.skill().parent) == ["SKILL.md"]
