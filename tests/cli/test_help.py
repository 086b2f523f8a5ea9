import re
import shlex
import sys

import pytest
from click.shell_completion import ShellComplete

from skills_manager.cli.main import skm


def listed(help_text):
    return set(re.findall(r"^  (\w+)  ", help_text, re.M))


def test_help_leads_with_the_everyday_commands(world):
    text = world.run("--help").stdout
    assert {"setup", "enable", "sync", "undo"} <= listed(text)
    assert len(listed(text)) <= 12
    assert "skm --help all" in text


@pytest.mark.parametrize("option", ["--help", "-h"])
def test_the_rest_is_given_on_request(world, option):
    assert listed(world.run(option, "all").stdout) == set(skm.commands)


def test_completion_offers_every_command():
    offered = ShellComplete(skm, {}, "skm", "_SKM_COMPLETE").get_completions([], "")
    assert {item.value for item in offered} == set(skm.commands)


def test_the_example_works(world, monkeypatch):
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" -c pass')
    (world.home / ".claude").mkdir(exist_ok=True)
    example = world.run("--help").stdout.partition("Example:")[2].partition("More:")[0]
    for line in re.findall(r"^  skm (.+?)  ", example, re.M):
        world.run(*shlex.split(line), *(["--yes"] if line == "setup" else []))
    assert (world.home / ".claude/skills/my-style/SKILL.md").is_file()
