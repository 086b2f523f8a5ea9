import plistlib
import struct

import pytest

from skills_manager.hub.app.autostart import Autostart
from world import files, read, write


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
def test_each_platform_gets_its_file(world, platform, place):
    Autostart(platform).switch(True)
    assert "--tray" in read(world.home / place) and Autostart(platform).command[0] in read(world.home / place).replace(
        "\\" * 4, "\\"
    )
    Autostart(platform).switch(False)
    assert not (world.home / place).exists()


def test_another_library_has_an_entry_of_its_own_that_names_it(world, monkeypatch):
    root = (world.base / "50% $off").as_posix()
    monkeypatch.setenv("SKILLS_MANAGER_ROOT", root)
    for platform in ("linux", "darwin"):
        Autostart(platform).switch(True)
    (entry,) = (world.home / ".config/autostart").glob("skills-manager-*.desktop")
    assert f'"--root" "{world.base.as_posix()}/50%% \\\\$off"\n' in read(entry)
    (agent,) = (world.home / "Library/LaunchAgents").iterdir()
    assert plistlib.loads(agent.read_bytes())["ProgramArguments"][-3:] == ["--tray", "--root", root]


def test_an_entry_that_the_desktop_switched_off_is_off(world):
    write(world.home / ".config/autostart/skills-manager.desktop", "[Desktop Entry]\nHidden=true\n")
    assert not Autostart("linux").on
    Autostart("linux").switch(True)
    assert Autostart("linux").on


def test_windows_gets_a_shortcut(world, monkeypatch):
    monkeypatch.setenv("SKILLS_MANAGER_ROOT", root := (world.base / "我的 library").as_posix())
    entry = Autostart("win32")
    entry.switch(True)
    (link,) = (world.home / "AppData/Microsoft/Windows/Start Menu/Programs/Startup").glob("skills-manager-*.lnk")
    data = link.read_bytes()
    size, *_, wide_path, wide_suffix = struct.unpack_from("<9I", data, 76)
    assert data[76 + wide_path : 76 + wide_suffix].decode("utf-16-le") == entry.command[0] + "\0"
    start = 78 + size
    end = start + 2 * struct.unpack_from("<H", data, start - 2)[0]
    assert data[:8] == b"L\0\0\0\x01\x14\x02\0" and len(data) == end + 788 + 4
    assert data[start:end].decode("utf-16-le").endswith(f'--tray --root "{root}"')
    assert data[end + 268 : -4].decode("utf-16-le").rstrip("\0") == entry.command[0]
