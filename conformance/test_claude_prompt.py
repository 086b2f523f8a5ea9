"""Claude Code reads `AGENTS.md` only where the project has neither `CLAUDE.md` nor `CLAUDE.local.md`."""

import pytest

from . import packs
from .machine import put

OWN = "The team's own words."


@pytest.mark.parametrize(
    "files",
    [(), ("AGENTS.md",), ("CLAUDE.md",), ("CLAUDE.local.md",), ("AGENTS.md", "CLAUDE.local.md")],
    ids=lambda files: "+".join(files) or "no file",
)
def test_always_loaded_text_arrives_once_beside_codex(fresh, files):
    put(fresh.project, {name: f"{OWN} ({name})\n" for name in files})
    had = fresh.prompts.of("claude-code").text.count(OWN)
    fresh.deliver(("claude-code", "codex"))
    for tool in ("claude-code", "codex"):
        text = fresh.prompts.of(tool).text
        assert (tool, text.count(packs.ALWAYS_TEXT), text.count(packs.CONSTRAINT)) == (tool, 1, 1)
    assert fresh.prompts.of("claude-code").text.count(OWN) >= had


def test_the_prompt_lists_every_pack_once(fresh):
    fresh.deliver()
    listed = fresh.prompts.of("claude-code").skills
    assert [pack_id for pack_id in fresh.pack_ids() if listed[pack_id] != 1] == []


def test_control_a_doubled_text_is_noticed(fresh):
    fresh.deliver(("claude-code", "codex"))
    put(fresh.project, {".claude/rules/again.md": packs.ALWAYS_TEXT})
    assert fresh.prompts.of("claude-code").text.count(packs.ALWAYS_TEXT) == 2
