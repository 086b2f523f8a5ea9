"""Codex silently cuts a project's `AGENTS.md` at 32 KiB. Nothing of ours, or of the user's, may be lost to that."""

import pytest

from . import packs
from .delivery import blocks

LIMIT = 32 * 1024


def users_text(size):
    """Chinese, so that counting characters for bytes would overshoot; and one line, which CRLF would not lengthen."""
    return "# Ours\n\n" + "规" * ((size - 20) // 3) + "\nThe end.\n"


def cut_blocks(delivery, prompt):
    return [pack_id for pack_id, block in blocks(delivery.agents_md).items() if prompt.count(block) != 1]


def test_the_prompt_holds_every_block_uncut(delivered):
    prompt = delivered.clients.codex_prompt()
    print(f"{len(blocks(delivered.agents_md))} blocks, {delivered.agents_md.stat().st_size} bytes")
    assert cut_blocks(delivered, prompt) == []
    assert prompt.count(packs.ALWAYS_TEXT) == prompt.count(packs.CONSTRAINT) == 1
    assert delivered.lean or "typed-code" in blocks(delivered.agents_md)


def test_the_prompt_names_every_skill_of_a_small_library(fresh):
    """Codex caps this list at about 21 KB, which the corpus exceeds."""
    fresh.deliver()
    listed = fresh.count_by_pack(fresh.prompts.of("codex").skills.elements())
    assert [pack_id for pack_id in fresh.pack_ids() if listed[pack_id] != 1] == []


@pytest.mark.parametrize("room", [6000, 1200])
def test_blocks_step_down_beside_a_nearly_full_file(fresh, room):
    own = users_text(LIMIT - room)
    fresh.agents_md.write_text(own, encoding="utf-8")
    text = "# 手册\n\n" + "每一步都要检查。\n" * 400
    packs.write_pack(fresh.root, "handbook", {"description": "Use always.", "load": "always"}, text, "Keep backups.")
    fresh.lift_budget()
    fresh.deliver()
    prompt = fresh.clients.codex_prompt()
    assert cut_blocks(fresh, prompt) == []
    assert own.strip() in prompt
    assert packs.CONSTRAINT in prompt
    assert "Keep backups." in prompt


def test_control_a_cut_block_is_noticed(fresh):
    fresh.deliver()
    ours = fresh.agents_md.read_text(encoding="utf-8")
    fresh.agents_md.write_text(users_text(LIMIT - len(ours.encode()) + 100) + ours, encoding="utf-8")
    assert cut_blocks(fresh, fresh.clients.codex_prompt()) == list(blocks(fresh.agents_md))[-1:]
