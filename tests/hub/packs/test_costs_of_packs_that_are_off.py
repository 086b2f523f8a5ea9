"""The cached figure of a pack that is off follows the tools' own settings."""

import pytest

from skills_manager.hub.packs import pack_costs
from world import write


@pytest.mark.parametrize(
    ("tool", "file", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"skillListingMaxDescChars": 20}'),
        ("claude-code", ".claude/settings.json", '{"skillOverrides": {"spare": "name-only"}}'),
        ("codex", ".codex/config.toml", "[features]\nomit_skill_descriptions = false\n"),
        ("gemini-cli", ".gemini/settings.json", '{"skills": {"disabled": ["spare"]}}'),
    ],
)
def test_the_figure_follows_a_change_to_a_tools_settings(world, tool, file, text):
    world.pack()
    world.pack("spare", description="Use this to review the schema of the database before each release. " * 3)
    world.deliver("alpha", tools=[tool])
    scope = world.project.as_posix()
    before = pack_costs.of_all(scope)["spare"]
    write(world.home / file, text)
    after = pack_costs.of_all(scope)["spare"]
    assert after != before
