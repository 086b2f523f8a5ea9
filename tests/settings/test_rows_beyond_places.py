"""A tool that the user describes gets what the built-in ones get from their rows."""

import json

from skills_manager.base.paths import real
from skills_manager.hub.setup import recent_projects
from world import write


def test_a_described_tools_list_of_projects_is_offered(world):
    row = 'name: Acme\nproject: {skills: .acme/skills}\nproject_lists: "~/.acme/state.json#recent"\n'
    write(world.root / "tools/acme.yaml", row)
    write(world.home / ".acme/state.json", json.dumps({"recent": {str(world.project): {}}}))
    assert recent_projects.find() == [real(world.project)]


def test_a_list_that_a_variable_has_moved_is_read_only_at_its_new_place(world, monkeypatch):
    (stale := world.home / "stale").mkdir()
    write(world.home / ".claude.json", json.dumps({"projects": {str(stale): {}}}))
    write(world.home / "moved/.claude.json", json.dumps({"projects": {str(world.project): {}}}))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / "moved"))
    assert recent_projects.find() == [real(world.project)]
