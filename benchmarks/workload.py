"""What the benchmarks share: a seeded library, a scratch home, and a whole process measured from outside."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SKM = str(Path(sys.executable).with_name("skm"))
FIVE = ("claude-code", "codex", "cursor", "cline", "copilot")
_WORDS = [
    "build",
    "check",
    "deploy",
    "review",
    "test",
    "commit",
    "branch",
    "merge",
    "query",
    "index",
    "cache",
    "render",
    "parse",
    "config",
    "schema",
    "token",
    "request",
    "response",
    "error",
    "retry",
    "limit",
    "queue",
    "worker",
    "report",
    "folder",
    "module",
    "the",
    "a",
    "of",
    "to",
    "and",
    "with",
    "when",
    "before",
    "after",
    "each",
    "every",
]


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


def skill(number):
    """An id, a description, 5 KB of Markdown and a script."""
    draw = random.Random(number)

    def sentence():
        return " ".join(draw.choices(_WORDS, k=14)).capitalize() + "."

    body = f"# Skill {number}\n"
    while len(body) < 5000:
        body += f"\n## {sentence()[:24]}\n\n{sentence()} {sentence()}\n\n- {sentence()}\n- {sentence()}\n"
    return (
        f"skill-{number:05}",
        f"Use when {sentence()[:-1].lower()}. Produces report {number}.",
        body,
        f"print({number})\n",
    )


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def environment(home):
    home.mkdir(parents=True, exist_ok=True)
    return {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}


def repository(folder):
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def library(home, count):
    """Returns the packs' `instructions.md` files."""
    made = []
    for name, description, body, script in map(skill, range(count)):
        folder = home / ".skills-manager/skills/custom" / name
        put(folder / "skill.yaml", f"description: {description}\n")
        put(folder / "instructions.md", body)
        put(folder / "scripts/run.py", script)
        made.append(folder / "instructions.md")
    return made


def project(folder, count):
    """Its settings are written directly, so that the first sync starts with no cache and no state."""
    packs = "".join(f"  - skill-{number:05}\n" for number in range(count))
    put(repository(folder) / ".skills-manager/project.yaml", f"tools: [{', '.join(FIVE)}]\npacks:\n{packs}")
    return folder


def measure(command, folder, env, stdin=None, exit_codes=(0,)):
    """Linux counts the memory of the process that forked too, so callers keep their own small."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=env, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode not in exit_codes:
        sys.exit(f"{command} failed in {folder}")
    return Measured(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def judge(name, value, limit):
    print(f"{'met   ' if value <= limit else 'MISSED'} {name}: {value:.3f} (at most {limit})", flush=True)
    return value <= limit
