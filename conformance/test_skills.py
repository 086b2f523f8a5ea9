"""Each client lists every pack once, with the description that was delivered."""

import shutil
from collections import Counter

import pytest

from .clients import TOOLS
from .delivery import pack_of, split

each_client = pytest.mark.parametrize("tool", TOOLS)


def faults(delivery, tool):
    """The library says what to expect, so a pack that sync left out is missed too."""
    ids, listed = delivery.pack_ids(), delivery.clients.skills(tool)
    # Codex and OpenCode also list a `SKILL.md` that a skill keeps among its own files.
    listed = [skill for skill in listed if not any((up / "SKILL.md").exists() for up in skill.path.parent.parents)]
    counts = Counter(pack_of(skill.path) for skill in listed)
    # Some clients get a manual pack as a command, which is not in this list.
    excused = delivery.manual_ids()
    found = {
        name: f"listed {counts[name]} times"
        for name in ids
        if counts[name] != 1 and (counts[name] or name not in excused)
    }
    found |= dict.fromkeys(counts.keys() - ids, "not a pack")
    for skill in listed:
        # Codex folds white space.
        written = split(skill.path)[0].get("description", "")
        if not written or skill.description.split() != written.split():
            found[pack_of(skill.path)] = f"described as {skill.description!r}, not {written!r}"
    print(f"{tool} lists {len(listed)} skills for {len(ids)} packs")
    return found


@each_client
def test_lists_every_pack_once_with_its_description(delivered, tool):
    assert faults(delivered, tool) == {}


@each_client
@pytest.mark.parametrize("user_level", [False, True], ids=["project", "user"])
def test_a_tool_enabled_alone_gets_a_root_that_it_reads(fresh, tool, user_level):
    fresh.deliver((tool,), user_level=user_level)
    assert faults(fresh, tool) == {}


@each_client
def test_a_pack_on_for_both_user_and_project_is_listed_once(fresh, tool, request):
    if tool == "codex":
        reason = "Codex lists both copies, and what a project can commit may not depend on the user level."
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    fresh.deliver(user_level=True)
    fresh.deliver()
    assert faults(fresh, tool) == {}


@each_client
def test_control_a_spoiled_skill_is_noticed(fresh, tool):
    fresh.deliver()
    for path in fresh.files("colon/SKILL.md"):
        path.write_bytes(b"<!-- above the frontmatter -->\n" + path.read_bytes())
    for path in fresh.files("emoji/SKILL.md"):
        path.unlink()
    assert faults(fresh, tool).keys() == {"colon", "emoji"}


def test_control_a_doubled_skill_is_noticed(fresh):
    fresh.deliver()
    shutil.copytree(fresh.project / ".agents/skills/colon", fresh.project / ".codex/skills/colon")
    assert faults(fresh, "codex") == {"colon": "listed 2 times"}
