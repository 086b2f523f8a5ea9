"""Whatever a stranger wrote, each command prints it as text."""

from click.testing import CliRunner

from foreign_text import LOUD, RAW, loud_source
from skills_manager.cli.main import skm
from world import change, git

_NO_JSON = ("approve", "prompt", "diff")


def printed(*arguments):
    """As on a terminal, where click strips no colour code, but for our own colours."""
    output = CliRunner().invoke(skm, list(map(str, arguments)), color=True, catch_exceptions=False).output
    for ours in ("0", "1", "31", "32", "33", "36"):
        output = output.replace(f"\x1b[{ours}m", "")
    return output


def assert_all_is_text(*commands):
    for command in commands:
        for output in (printed(*command), printed(*command, "--json") if command[0] not in _NO_JSON else ""):
            assert "Usage:" not in output, command
            assert not RAW.search(output), (command, output)


def test_from_the_search_to_the_update(world):
    source = loud_source(world)
    world.run("tools", "enable", "claude-code", "codex", "--user")
    assert_all_is_text(
        ("source", "add", source),
        ("search", "tea"),
        ("add", source),
        ("add", source, "--plugin", "kit", "--dry-run"),
        ("add", source, "--plugin", "kit", "--yes", "--enable", "--user"),
        ("approve", "brew", "taster", "pot"),
        ("list",),
        ("show", "brew"),
        ("show", "pot"),
        ("lint",),
        ("diff",),
        ("sync",),
        ("match", "tea"),
        ("prompt", "tea"),
        ("health", "security"),
        ("history", "brew"),
        ("log",),
    )
    change(source / "kit/skills/brew/SKILL.md", "&#x202e;", f"\n{LOUD}")
    git(source, "commit", "-am", "Change")
    assert_all_is_text(("update", "--check"), ("add", world.base / LOUD))
    assert "+tea \\x1b[35m \\x1b]0;title\\x07 \\x9b2J \\u202egnp" in printed("update", "--check")


def test_json_still_holds_the_exact_text(world):
    listed = world.json("add", loud_source(world), code=None)
    assert [offer["summary"] for offer in listed if offer["id"] == "kit"] == [LOUD]


def test_windows_lines_are_no_control_codes(world):
    source = world.pack(group="../../elsewhere", extra={"notes.md": "First.\r\nSecond.\r\n"})
    assert "First.\nSecond." in world.run("add", source, "--all", "--dry-run").stdout
