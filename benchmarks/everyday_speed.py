"""Every everyday command on skills like published ones, first run and later, in bare Python starts of CPU time.

python benchmarks/everyday_speed.py [--skills N]... [--profile FOLDER] [COMMAND]...
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from published_skills import write_skills
from workload import FIVE, SKM, environment, judge, measure

BARE = [sys.executable, "-c", "import json, sqlite3"]
TARGETS_AT_1000 = {"setup": 350, "status": 120, "health": 600}
# In the order of a first day: the arguments of each command's first run, and of a later one.
COMMANDS = {
    "setup": [f"setup --user --tools {','.join(FIVE)} --yes"] * 2,
    "status": ["status"] * 2,
    "health": ["health"] * 2,
    "list": ["list"] * 2,
    "sync": ["sync"] * 2,
    "search": ["search review"] * 2,
    "add": ["add ../offers --skill offer-00001 --yes", "add ../offers --skill offer-00002 --yes"],
    "new": ["new new-1", "new new-2"],
    "edit": ["edit skill-00003", "edit skill-00004"],
    "disable": ["disable skill-00005 --user", "disable skill-00006 --user"],
    "enable": ["enable skill-00005 --user", "enable skill-00006 --user"],
    "undo": ["undo"] * 2,
}


def time_commands(base, count, names, profiles):
    """Setup always runs, since the others need its library. Returns whether each target was met."""
    home = base / "home"
    env = environment(home) | {"EDITOR": "true"}
    write_skills(home / ".claude/skills", count)
    write_skills(base / "offers", 3, "offer")
    sizes = [path.stat().st_size for path in home.rglob("*") if path.is_file()]
    print(f"{count} skills, of {sum(sizes) / count / 1000:.0f} KB and {len(sizes) / count:.1f} files on average")

    def starts(arguments, label):
        """The bare start is measured beside each run, since the machine's pace varies."""
        profiler = [sys.executable, "-m", "cProfile", "-o", profiles / f"{label}.prof"] if profiles else []
        bare = median(measure(BARE, home, env).cpu_seconds for _ in range(7))
        seconds = measure([*profiler, SKM, *arguments.split()], home, env, exit_codes=(0, 1)).cpu_seconds
        print(f"  {label:16}{seconds:6.2f} s {seconds / bare:6.0f} starts", flush=True)
        return seconds / bare

    met = []
    for name, (first, later) in COMMANDS.items():
        if name in names or name == "setup":
            took = starts(first, f"{name}-first")
            if name == "setup" and not (home / f".agents/skills/skill-{count - 1:05}/SKILL.md").exists():
                sys.exit("setup did not deliver the skills")
            if name in names:
                starts(later, f"{name}-later")
            if count == 1000 and name in TARGETS_AT_1000 and not profiles:
                met.append(judge(f"the first {name}, in bare starts", took, TARGETS_AT_1000[name]))
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=list(COMMANDS))
    parser.add_argument("--skills", type=int, action="append", help="100 and 1000, unless given")
    parser.add_argument("--profile", type=Path, help="a folder for each run's cProfile data")
    arguments = parser.parse_args()
    profiles = arguments.profile and arguments.profile.resolve()
    met = []
    for count in arguments.skills or (100, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            met += time_commands(Path(scratch).resolve(), count, arguments.commands, profiles)
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
