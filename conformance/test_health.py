"""`skm health` says what Claude Code and Codex really send: what is listed, cut and dropped, and its size."""

import json
import os
import re
import sys
from collections import Counter

import pytest

from skills_manager.base.tokens import estimate

from . import crowded_home
from .machine import put
from .offline import SETTINGS
from .sessions import Sessions

TOLERANCE = 0.05
HOMES = [(30, False), (80, False), (100, False), (300, False), (100, True)]


def health(machine, tool, project):
    """The tool's one figure, and the budget of its list."""
    where = ("--project", machine.project) if project else ("--user",)
    bar = next(bar for bar in json.loads(machine.skm("health", *where, "--json"))["tools"] if bar["tool"] == tool)
    budgets = json.loads(machine.skm("health", "budget", *where, "--json"))["budgets"]
    return bar["start"]["tokens"], next(one for one in budgets if (one["tool"], one["what"]) == (tool, "listing"))


def assert_same_size(said, text, without_files):
    """The set-up's share of a request is the lines that the same client doesn't send from an empty home."""

    def lines(text):
        """Less those with a session's ids, and git's status. Codex renumbers its folders."""
        found = re.sub(r"\br\d\b", "r0", text).splitlines()
        return Counter(line for line in found if not re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-|^\?\? ", line))

    sent = estimate("\n".join((lines(text) - lines(without_files)).elements()))
    print(f"FIGURES said {said}, sent {sent}: {said / sent - 1:+.1%}")
    assert said == pytest.approx(sent, rel=TOLERANCE)


def cuts(budget, how):
    return {cut["name"]: cut["kept"] for cut in budget["cut"] if cut["how"] == how}


def claudes_list(text):
    """Each listed name with its description."""
    listing = text.partition("for use with the Skill tool:\n\n")[2].partition("\n\n")[0].partition("</system")[0]
    return dict(re.findall(r"^- (\S+?)(?: \(\S+\))?(?:: (.*))?$", listing, re.M))


@pytest.mark.parametrize(
    ("skills", "project", "settings"),
    [
        *((*home, {}) for home in HOMES),
        (30, False, {"model": "claude-sonnet-4-5"}),
        (80, True, {"model": "claude-sonnet-4-5[1m]"}),
        (30, False, {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}),
        (57, True, {"model": "claude-opus-4-7", "skillListingBudgetFraction": 0.005}),
    ],
    ids=str,
)
def test_claude_code(machine, skills, project, settings):
    path = machine.home / ".claude/settings.json"
    put(machine.home, {".claude/settings.json": json.dumps(settings)})
    empty = machine.prompts.of("claude-code").text
    crowded_home.fill(machine, skills, project=project)
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | settings), encoding="utf-8")
    text = machine.prompts.of("claude-code").text
    tokens, budget = health(machine, "claude-code", project)
    built_in = claudes_list(empty).keys() - {"simplify"}  # the home has a skill of that name
    listed = {name: shown for name, shown in claudes_list(text).items() if name not in built_in}
    assert budget["listed"] == list(listed)
    assert cuts(budget, "dropped").keys() == {name for name, shown in listed.items() if not shown}
    assert cuts(budget, "cut") == {name: len(shown) for name, shown in listed.items() if shown.endswith("…")}
    assert_same_size(tokens, text, empty)


def test_claude_code_starts_with_only_the_names_of_our_servers_tools(machine):
    put(machine.root, {"skills/db-safety/SKILL.md": crowded_home.Texts(0).file("db-safety")})
    server = {"command": sys.executable, "args": ["-m", "skills_manager.cli", "mcp"]}
    server["env"] = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    put(machine.home, {".claude.json": json.dumps({"mcpServers": {"skills-manager": server}})})
    machine.skm("enable", "db-safety", "--user")
    request = Sessions(machine.offline, machine.home, machine.project).prompt("claude-code").requests[0]
    names = re.findall(r"mcp__skills-manager__[\w-]+", json.dumps(request["messages"]))
    assert names and not any("skills-manager" in tool["name"] for tool in request["tools"])
    bar = next(
        one for one in json.loads(machine.skm("health", "--user", "--json"))["tools"] if one["tool"] == "claude-code"
    )
    assert bar["start"]["parts"]["our_server"] == estimate("\n".join(names) + "\n")


def codexs_list(text):
    """Each listed skill's folder with its description."""
    return [(name, shown) for shown, name in re.findall(r"^- \S+: (?:(.*) )?\(file: r\d/(.*)/SKILL\.md\)$", text, re.M)]


@pytest.mark.parametrize(
    ("skills", "project", "above", "below"),
    [
        *((*home, "", "") for home in HOMES),
        (450, True, "", ""),
        (450, False, 'model = "gpt-6.2-sol"\n', ""),
        (100, False, "model_context_window = 64000\n", ""),
        (80, False, "", "[skills]\nmax_context_tokens = 900\n"),
        (80, True, "", "omit_skill_descriptions = false\n"),
    ],
    ids=lambda value: str(value).strip(),
)
def test_codex(machine, skills, project, above, below):
    put(machine.home, {".codex/config.toml": above + SETTINGS[".codex/config.toml"] + below})
    empty = machine.prompts.of("codex").text
    crowded_home.fill(machine, skills, project=project)
    text = machine.prompts.of("codex").text
    tokens, budget = health(machine, "codex", project)
    listed = [(name, shown) for name, shown in codexs_list(text) if name not in dict(codexs_list(empty))]
    assert budget["listed"] == [name for name, _ in listed]
    files = {name: list(machine.home.parent.glob(f"*/.*/skills/{name}/SKILL.md")) for name, shown in listed if shown}
    shortened = [
        (name, len(shown))
        for name, shown in listed
        if shown and not any(f"description: {shown}\n" in file.read_text(encoding="utf-8") for file in files[name])
    ]
    assert [(cut["name"], cut["kept"]) for cut in budget["cut"] if cut["how"] != "unlisted"] == shortened
    assert_same_size(tokens, text, empty)
