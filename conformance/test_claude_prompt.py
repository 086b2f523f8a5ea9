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
    fresh.deliver(("claude-code", "codex"))
    texts = {tool: fresh.prompts.of(tool).text for tool in ("claude-code", "codex")}
    for tool, text in texts.items():
        assert (tool, text.count(packs.ALWAYS_TEXT), text.count(packs.CONSTRAINT)) == (tool, 1, 1)
    # The last of the files is the one that Claude Code read before.
    assert all(texts["claude-code"].count(f"{OWN} ({name})") == 1 for name in files[-1:])


def test_the_prompt_lists_every_pack_once(fresh):
    fresh.deliver()
    listed = fresh.count_by_pack(fresh.prompts.of("claude-code").skills.elements())
    assert [pack_id for pack_id in fresh.pack_ids() if listed[pack_id] != 1] == []


def test_control_a_doubled_text_is_noticed(fresh):
    fresh.deliver(("claude-code", "codex"))
    put(fresh.project, {".claude/rules/again.md": packs.ALWAYS_TEXT})
    assert fresh.prompts.of("claude-code").text.count(packs.ALWAYS_TEXT) == 2
