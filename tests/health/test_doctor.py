import json

import pytest

from world import FIVE, read, write


def findings(world, code):
    return world.json("doctor", "--project", world.project, code=code)["findings"]


def test_status_shows_what_is_loaded_twice_and_lean_ends_it(world):
    world.pack()
    world.pack("beta", load="always")
    world.deliver(tools=["codex", "cline", "gemini-cli"])
    by_tool = world.status()["by_tool"]
    assert [load["form"] for load in by_tool["cline"]["loads"]["alpha"]] == ["skill", "command", "command"]
    assert by_tool["cline"]["more_than_once"] == ["alpha", "beta"] and "delivery lean" in world.here("status").stdout
    world.here("delivery", "lean")
    world.sync()
    for found in world.status()["by_tool"].values():
        assert found["more_than_once"] == [] and [load["form"] for load in found["loads"]["beta"]] == ["skill", "text"]


@pytest.mark.parametrize(
    ("path", "text", "tool", "check"),
    [
        (
            "home/.skills-manager/config.yaml",
            "targets:\n- tool: copilot\n  output_dir: ~/.github/instructions\n",
            "copilot",
            "unread-place",
        ),
        ("project/.cursor/rules/mine.md", "x", "cursor", "unread-place"),
        (
            "project/.github/instructions/mine.instructions.md",
            "<!-- x -->\n---\napplyTo: a\n---\n",
            "copilot",
            "frontmatter",
        ),
        ("project/.agents/skills/m/SKILL.md", "\ufeff---\nname: m\ndescription: d\n---\n", "codex", "frontmatter"),
        ("project/.github/skills/m/SKILL.md", "---\nname: m\ndescription: a: b\n---\n", "copilot", "frontmatter"),
        (
            "project/.github/skills/m/SKILL.md",
            f"---\nname: m\ndescription: {'d' * 1100}\n---\n",
            "copilot",
            "frontmatter",
        ),
        ("home/.skills-manager/skills/custom/alpha/instructions.md", "New.", "", "stale"),
        ("project/AGENTS.override.md", "Mine.", "codex", "hidden"),
        ("home/.claude/skills/alpha/SKILL.md", "---\nname: alpha\ndescription: d\n---\n", "claude-code", "same-name"),
    ],
)
def test_each_fault_is_found_with_its_fix(world, path, text, tool, check):
    world.pack()
    world.deliver()
    assert all(finding["note"] for finding in findings(world, 0))
    write(world.base / path, text)
    found = [finding for finding in findings(world, 1) if (finding["tool"], finding["check"]) == (tool, check)]
    assert found and found[0]["fix"] and found[0]["path"]


def test_a_file_past_a_tools_limit(world):
    world.pack()
    world.deliver(tools=FIVE[:2])
    agents = world.project / "AGENTS.md"
    write(agents, "word " * 7000 + "\n" + read(agents))
    assert any("32,768 bytes" in finding["message"] for finding in findings(world, 1))


def test_what_codex_lists_twice_or_not_at_all(world):
    for number in range(160):
        world.pack(f"a-very-long-name-for-a-skill-{number}")
    world.deliver(tools=["codex"])
    assert [finding["check"] for finding in findings(world, 0)] == ["restart"]
    world.run("tools", "enable", "codex", "--user")
    world.run("enable", "--all", "--user")
    world.run("sync")
    assert [finding["check"] for finding in findings(world, 1)] == ["size", "same-name", "restart"]


def test_trust_and_restart_are_notes(world):
    world.pack()
    world.deliver(tools=["gemini-cli"])
    assert [finding["check"] for finding in findings(world, 0)] == ["trust", "restart"]
    write(world.home / ".gemini/trustedFolders.json", json.dumps({str(world.project): "TRUST_FOLDER"}))
    assert [finding["check"] for finding in findings(world, 0)] == ["restart"]


def test_a_packs_own_words_do_not_make_its_text_a_pointer(world):
    world.pack("alpha", "Be brief.\n\nRead `other/SKILL.md` before you start.\n", load="always")
    world.pack("beta")
    world.deliver(tools=["codex", "cursor"])
    agents = world.project / "AGENTS.md"
    agents.write_bytes(agents.read_bytes().replace(b"\n", b"\r\n"))
    loads = world.status(code=None)["by_tool"]["codex"]["loads"]
    assert [load["form"] for load in loads["alpha"]] == ["skill", "text"]
    assert [load["form"] for load in loads["beta"]] == ["skill", "command"]
