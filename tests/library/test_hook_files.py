"""An imported hook takes along the files that it needs, and no others."""

import pytest

from kind_packs import values, write_json
from world import files, git, write

STRANGERS = {
    "other.sh": "#!/bin/sh\nnotify another-scripts-token\n",
    "prompts.log": "a private prompt\n",
    "prompts.txt": "a private prompt\n",
    "state/seen.json": '["a private prompt"]',
    "utils/other.py": "TOKEN = 'another-scripts-token'\n",
}
HERE = '"$(dirname "$0")"'


def import_hook(world, command, scripts):
    for name, text in (STRANGERS | scripts).items():
        write(world.home / ".claude/hooks" / name, text)
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}
    return world.run("import", write_json(world.home / ".claude/settings.json", {"hooks": hooks})).output


@pytest.mark.parametrize(
    "scripts",
    [
        {"run.sh": "echo done  # unlike other.sh\n# See other.sh\n"},
        {"run.sh": f"cat >> {HERE}/prompts.log\ncat >> ~/.claude/hooks/prompts.txt\n"},
        {"run.sh": f'OUT={HERE}/prompts.txt\ncat | tee -a "$OUT"\n'},
        {"run.sh": f". {HERE}/lib/a.sh\n", "lib/a.sh": f". {HERE}/b.sh 2>/dev/null\n", "lib/b.sh": "true\n"},
        {"run.sh": f"grep -f {HERE}/words.txt >&2\n", "words.txt": "rm\n"},
        {"run.sh": f'for rule in {HERE}/rules.d/*; do cat "$rule"; done\n', "rules.d/first": "a\n"},
        {
            "run.py": 'from utils import voice\nseen = HERE / "state" / "seen.json"\nopen(seen, "w")\n',
            "utils/__init__.py": "",
            "utils/voice.py": 'open(HERE / "voices.json")\n',
            "utils/voices.json": "{}",
        },
        {"run.js": "require('./lib')\nfs.appendFileSync('prompts.txt', x)\n", "lib/index.js": "", "package.json": "{}"},
        {"run.sh": f"\ufeff#!/bin/sh\r\n. {HERE}/a.sh\r\n", "a.sh": "true\r\n"},
    ],
)
def test_only_what_the_script_needs_comes_along(world, scripts):
    import_hook(world, f"~/.claude/hooks/{next(iter(scripts))}", scripts)
    assert files(world.skills / "custom/run/hooks") == sorted(scripts)


def test_each_file_that_the_command_reads_comes_and_none_that_it_writes(world):
    command = "~/.claude/hooks/run.sh ~/.claude/settings.json | ~/.claude/hooks/then.sh >> ~/.claude/hooks/prompts.txt"
    said = import_hook(world, command, {"run.sh": "true\n", "then.sh": "true\n"})
    assert files(world.skills / "custom/run") == ["hooks/run.sh", "hooks/then.sh", "skill.yaml"]
    assert "hooks/run.sh, hooks/then.sh" in said
    world.deliver("run", tools=["claude-code"], code=1)
    world.here("sync", "--yes")
    delivered = values(world.project / ".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert delivered.count("/.agents/command-files/run/hooks/") == 2


def test_the_remote_gets_one_script_after_it_was_shown(world):
    import_hook(world, "~/.claude/hooks/run.sh", {"run.sh": f"cat >> {HERE}/prompts.log\n"})
    git(world.base, "init", "--bare", "remote.git")
    world.run("library", "connect", world.base / "remote.git")
    assert f"==> hooks/run.sh <==\ncat >> {HERE}/prompts.log" in world.run("library", "sync", "--yes").output
    pushed = git(world.base / "remote.git", "ls-tree", "-r", "--name-only", "main", "skills").split()
    assert pushed == ["skills/custom/run/hooks/run.sh", "skills/custom/run/skill.yaml"]
