import plistlib
import shutil
import struct

import pytest

from skills_manager.delivery.built_ins import login_file
from world import change, files, read, write


@pytest.fixture
def on(monkeypatch):
    return lambda platform: monkeypatch.setattr(login_file, "PLATFORM", platform)


def test_the_command_switches_it_and_undo_takes_that_back(world):
    assert world.run("autostart").stdout == "off\n"
    world.run("autostart", "on")
    assert world.run("autostart").stdout == "on\n"
    world.run("autostart", "off")
    assert files(world.home) == [name for name in files(world.home) if "ache" in name]
    world.run("undo")
    assert world.run("autostart").stdout == "on\n"


@pytest.mark.parametrize(
    ("platform", "place"),
    [
        ("linux", ".config/autostart/skills-manager.desktop"),
        ("darwin", "Library/LaunchAgents/skills-manager.plist"),
    ],
)
def test_each_platform_gets_its_file(world, on, platform, place):
    on(platform)
    world.run("autostart", "on")
    text = read(world.home / place)
    assert "--tray" in text and login_file.app_command()[0] in text.replace("\\" * 4, "\\")
    (world.root / "state/ledger.db").unlink()
    world.run("autostart", "off")
    assert not (world.home / place).exists()


def test_another_library_has_an_entry_of_its_own_that_names_it(world, on, monkeypatch):
    root = (world.base / "50% $off").as_posix()
    monkeypatch.setenv("SKILLS_MANAGER_ROOT", root)
    for platform in ("linux", "darwin"):
        on(platform)
        world.run("autostart", "on")
        shutil.rmtree(f"{root}/state")
    (entry,) = (world.home / ".config/autostart").glob("skills-manager-*.desktop")
    assert f'"--root" "{world.base.as_posix()}/50%% \\\\$off"\n' in read(entry)
    (agent,) = (world.home / "Library/LaunchAgents").iterdir()
    assert plistlib.loads(agent.read_bytes())["ProgramArguments"][-3:] == ["--tray", "--root", root]


def test_an_entry_that_the_desktop_switched_off_stays_off(world, on):
    on("linux")
    world.run("autostart", "on")
    entry = world.home / ".config/autostart/skills-manager.desktop"
    write(entry, read(entry) + "Hidden=true\n")
    world.run("sync")
    assert world.run("autostart").stdout == "off\n"
    world.run("autostart", "on")
    assert world.run("autostart").stdout == "on\n"


def test_an_edited_entry_is_a_conflict_and_a_deleted_one_shows(world, on):
    on("linux")
    world.run("autostart", "on")
    entry = world.home / ".config/autostart/skills-manager.desktop"
    change(entry, "Exec=", "Exec=env QT_SCALE_FACTOR=2 ")
    for command in (["autostart", "off"], ["uninstall", "--yes"], ["autostart", "on"]):
        assert "edited" in world.run(*command, code=1).stderr and "QT_SCALE" in read(entry)
    entry.unlink()
    assert [change["action"] for change in world.json("status")["scopes"][0]["changes"]] == ["restore"]


def test_windows_gets_a_shortcut(world, on, monkeypatch):
    monkeypatch.setenv("SKILLS_MANAGER_ROOT", root := (world.base / "我的 library").as_posix())
    on("win32")
    world.run("autostart", "on")
    (link,) = (world.home / "AppData/Microsoft/Windows/Start Menu/Programs/Startup").glob("skills-manager-*.lnk")
    data = link.read_bytes()
    size, *_, wide_path, wide_suffix = struct.unpack_from("<9I", data, 76)
    assert data[76 + wide_path : 76 + wide_suffix].decode("utf-16-le") == login_file.app_command()[0] + "\0"
    start = 78 + size
    end = start + 2 * struct.unpack_from("<H", data, start - 2)[0]
    assert data[:8] == b"L\0\0\0\x01\x14\x02\0" and len(data) == end + 788 + 4
    assert data[start:end].decode("utf-16-le").endswith(f'--tray --root "{root}"')
    assert data[end + 268 : -4].decode("utf-16-le").rstrip("\0") == login_file.app_command()[0]
