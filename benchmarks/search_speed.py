"""`skm search` in 5,000 skills, with no model, beside a bare Python start: python benchmarks/search_speed.py"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from workload import SKM, environment, judge, library, put, skill

SOURCES, EACH, OWN = 5, 1000, 200


def repository(folder, numbers):
    for number in numbers:
        header = f"---\nname: offered-{number}\ndescription: {skill(number)[1]}\n---\n"
        put(folder / f"skills/offered-{number}/SKILL.md", header + skill(number)[2])
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", folder]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Skills"]):
        subprocess.run([*git, *arguments], check=True)
    return folder


def main():
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        env = environment(base / "home")
        library(base / "home", OWN)

        def timed(*command):
            start = time.perf_counter()
            output = subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout
            return time.perf_counter() - start, output

        def search(number):
            took, output = timed(SKM, "search", skill(number)[1])
            assert "skm add" in output, "nothing was found, so too little was timed"
            return took

        folders = [repository(base / f"source-{at}", range(at * EACH, (at + 1) * EACH)) for at in range(SOURCES)]
        fetching = sum(timed(SKM, "source", "add", folder)[0] for folder in folders)
        print(f"fetching, scanning and indexing {SOURCES * EACH:,} skills: {fetching:.1f} s")
        bare_start = sys.executable, "-c", "import json, sqlite3"
        pairs = [(search(number), timed(*bare_start)[0]) for number in range(0, SOURCES * EACH, 161)]
    ours, bare = (median(side) for side in zip(*pairs, strict=True))
    print(f"search {ours * 1000:.0f} ms, bare {bare * 1000:.0f} ms")
    return not judge("search, in bare starts", ours / bare, 8)


if __name__ == "__main__":
    sys.exit(main())
