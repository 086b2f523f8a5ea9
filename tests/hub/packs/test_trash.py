"""`restore`, with a trash or quarantine that is damaged or holds things that we did not put there."""

import time

import pytest

from world import read, write

DAMAGES = {
    "cut inside a name": lambda path: write(path, path.read_bytes()[:-2]),
    "cut at a folder": lambda path: write(path, path.read_bytes().rpartition(b"/")[0]),
    "emptied": lambda path: write(path, b""),
    "zeroed": lambda path: write(path, bytes(path.stat().st_size)),
    "not text": lambda path: write(path, b"\xff\xfe\xfd"),
    "deleted": lambda path: path.unlink(),
}


def put_away(world, store):
    """Returns where `alpha` was, and its `.origin`."""
    if store == "trash":
        folder = world.pack(group="team")
        world.run("remove", "alpha")
    else:
        folder = write(world.home / ".claude/skills/alpha/SKILL.md", "---\ndescription: d\n---\nText\n").parent
        world.run("quarantine", "alpha")
    (origin,) = (world.root / "state" / store).glob("*.origin")
    return folder, origin


@pytest.mark.parametrize("store", ["trash", "quarantine"])
def test_strays_are_named_and_the_rest_is_restored(world, store):
    folder, origin = put_away(world, store)
    strays = [
        write(origin.with_name("notes.txt"), "x"),
        write(origin.with_name("odd") / "file", "x").parent,
        write(origin.with_name("odd.origin"), "skills/custom/odd"),
        write(origin.with_name("20269999T000000Z.1-abcdef.undated") / "file", "x").parent,
        write(origin.with_name("20260101T000000Z.1-abcdef.gone.origin"), "skills/custom/gone"),
        write(origin.with_name("20260101T000000Z.1-abcdef.a-file"), "x"),
    ]
    said = world.run("restore").stderr
    assert all(f"{stray.name}: " in said for stray in strays) and origin.name not in said
    assert [item["id"] for item in world.json("restore")] == ["alpha"]
    world.run("restore", "alpha")
    assert folder.is_dir() and all(stray.exists() for stray in strays)


@pytest.mark.parametrize("store", ["trash", "quarantine"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_the_log_stands_in_for_a_damaged_origin(world, store, damage):
    folder, origin = put_away(world, store)
    DAMAGES[damage](origin)
    assert origin.name in world.run("restore", "alpha").stderr
    assert folder.is_dir()
    assert world.run("restore").stderr == "The quarantine and the trash are empty.\n"


def test_without_the_log_too_a_pack_goes_to_the_library(world):
    _, origin = put_away(world, "trash")
    DAMAGES["cut inside a name"](origin)
    (world.root / "state/audit.jsonl").unlink()
    assert origin.name in world.run("restore", "alpha").stderr
    assert "First of alpha." in read(world.skills / "custom/alpha/instructions.md")


def test_the_trash_moves_with_the_library(world, monkeypatch):
    put_away(world, "trash")
    moved = world.root.rename(world.base / "moved")
    monkeypatch.setenv("SKILLS_MANAGER_ROOT", str(moved))
    assert "damaged" not in world.run("restore", "alpha").stderr
    assert (moved / "skills/team/alpha").is_dir()


def test_the_copy_removed_last_is_restored_though_the_clock_was_set_back(world, monkeypatch):
    folder = world.pack(instructions="Older.\n")
    world.run("remove", "alpha")
    world.pack(instructions="Newer.\n")
    last_year = time.gmtime(time.time() - 365 * 86400)
    monkeypatch.setattr(time, "gmtime", lambda *_: last_year)
    world.run("remove", "alpha")
    world.run("restore", "alpha")
    assert read(folder / "instructions.md") == "Newer.\n"
