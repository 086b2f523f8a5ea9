"""A client's own `mcp add` rewrites a file that holds our entries, and writes entries that we import."""

from unittest.mock import ANY

import pytest
import yaml

from .agent_setup import REMOTE, AgentSetup
from .sessions import TOKEN

_TYPED_TOKEN = "typed9f8e7d6c5b4a"
_HEADER = ["--header", f"Authorization: Bearer {_TYPED_TOKEN}"]
# For each tool: what follows `mcp add` for a local server, and for a remote one. NAME is the server's name.
_ADDING = {
    "claude-code": ("-s user NAME -- prog NAME", "-s user --transport http NAME URL"),
    "codex": ("NAME -- prog NAME", "NAME --url URL"),
    "copilot": ("NAME -- prog NAME", "--transport http NAME URL"),
    "gemini-cli": ("-s user NAME prog NAME", "-s user --transport http NAME URL"),
    "cline": ("--yes NAME -- prog NAME", "--yes --transport http NAME URL"),
}


@pytest.fixture(scope="module")
def setup(tmp_path_factory, offline):
    return AgentSetup(tmp_path_factory.mktemp("adding").resolve(), offline, "user")


@pytest.mark.parametrize("tool", _ADDING)
def test_our_entries_stay_in_sync_and_its_own_are_imported(setup, tool):
    local, remote = (f"{tool}-{sort}" for sort in ("program", "site"))
    url, header = f"{REMOTE}/{remote}", [] if tool == "codex" else _HEADER
    setup.sessions.command(tool, "mcp", "add", *_ADDING[tool][0].replace("NAME", local).split())
    words = _ADDING[tool][1].replace("NAME", remote).replace("URL", url).split()
    setup.sessions.command(tool, "mcp", "add", *words, *header)
    rewritten = setup.file_of_servers(tool).read_bytes()
    report = setup.sync()
    assert (report["changes"], report["conflicts"], report["problems"]) == ([], [], [])
    assert setup.file_of_servers(tool).read_bytes() == rewritten

    setup.skm("import", setup.file_of_servers(tool))
    expected = {local: {"command": "prog", "args": [local]}, remote: {"url": url}}
    expected[remote] |= {"headers": {"Authorization": ANY}} if header else {}
    for name, server in expected.items():
        [file] = setup.root.glob(f"skills/*/{name}/skill.yaml")
        pack = yaml.safe_load(file.read_bytes())
        assert (pack["server"], {"allow", "deny", "for_tool"} & set(pack)) == (server, set())
    library = "".join(path.read_text(encoding="utf-8") for path in setup.root.glob("skills/*/*/*.yaml"))
    assert (TOKEN in library, _TYPED_TOKEN in library) == (False, False)


def test_in_a_project_only_the_value_that_gemini_writes_for_a_variable_is_a_conflict(tmp_path, offline):
    setup = AgentSetup(tmp_path.resolve(), offline, "project")
    for tool, arguments in (("claude-code", "-s project theirs -- prog"), ("gemini-cli", "-s project theirs prog")):
        setup.sessions.command(tool, "mcp", "add", *arguments.split())
        assert "theirs" in setup.file_of_servers(tool).read_text(encoding="utf-8")
    assert TOKEN in setup.file_of_servers("gemini-cli").read_text(encoding="utf-8")
    report = setup.sync()
    assert (report["changes"], sorted(one["pack"] for one in report["conflicts"])) == (
        [],
        ["local-token", "remote-token"],
    )
    assert TOKEN not in str(report)
