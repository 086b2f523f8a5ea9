"""Setup of 200 skills that one tool has, beside the first sync of the same skills from the library. Five tools are on.

python benchmarks/setup_speed.py [--rounds N]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from workload import FIVE, SKM, environment, judge, measure, put, skill

COUNT = 200


def write_skills(folder):
    for name, description, body, script in map(skill, range(COUNT)):
        put(folder / name / "SKILL.md", f"---\nname: {name}\ndescription: {description}\n---\n{body}")
        put(folder / name / "scripts/run.py", script)


def setup(home):
    write_skills(home / ".claude/skills")
    return [SKM, "setup", "--user", "--tools", ",".join(FIVE), "--yes"]


def first_sync(home):
    """Its settings are written directly, so that it too starts with no cache and no state."""
    write_skills(home / ".skills-manager/skills/custom")
    tools = "".join(f"  - tool: {tool}\n" for tool in FIVE)
    packs = "".join(f"  - {skill(number)[0]}\n" for number in range(COUNT))
    put(home / ".skills-manager/config.yaml", f"targets:\n{tools}packs:\n{packs}")
    return [SKM, "sync", "--user"]


def one_run(prepare, home):
    """Seconds on the clock, and of CPU time."""
    env, command = environment(home), prepare(home)
    os.sync()
    before = os.times()
    seconds = measure(command, home, env).seconds
    after = os.times()
    for folder in (".claude/skills", ".agents/skills"):
        if len(list((home / folder).glob("*/SKILL.md"))) != COUNT:
            sys.exit(f"{command} did not fill {folder}")
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    runs = {setup: [], first_sync: []}
    with tempfile.TemporaryDirectory() as scratch:
        # In turns, so that other work on the machine slows both alike.
        for number in range(parser.parse_args().rounds):
            for prepare, results in runs.items():
                results.append(one_run(prepare, Path(scratch).resolve() / f"{prepare.__name__}{number}"))
    met = []
    for index, clock in enumerate(("time", "CPU time")):
        ours, base = (median(result[index] for result in results) for results in runs.values())
        print(f"{clock}: setup {ours:.2f} s, first sync {base:.2f} s")
        met.append(judge(f"setup, of the first sync's {clock}", ours / base, 2))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
