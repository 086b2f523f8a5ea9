"""The app with 2,000 packs and 20 synced projects of 100, beside a bare Qt window. Linux only.

python benchmarks/app_speed.py

It runs off screen, unless QT_QPA_PLATFORM says otherwise.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from workload import SKM, environment, judge, library, project

ROUNDS = 9
PROBE = Path(__file__).with_name("app_probe.py")


def medians(runs):
    return {key: median(run[key] for run in runs) for key in runs[0]}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        env = environment(base / "home") | {"QT_QPA_PLATFORM": "offscreen"}
        env |= {name: os.environ[name] for name in ("QT_QPA_PLATFORM", "DISPLAY", "PYTHONPATH") if name in os.environ}
        library(base / "home", 2000)
        for number in range(20):
            folder = project(base / f"p{number}", 100)
            subprocess.run([SKM, "sync", "--project", folder], env=env, check=True, capture_output=True)

        def run(mode):
            command = [sys.executable, PROBE, str(time.time()), mode]
            return json.loads(subprocess.run(command, env=env, check=True, capture_output=True).stdout)

        def first_start():
            """An upgrade makes every cache useless, so the first start after one is the same."""
            shutil.rmtree(base / "home/.cache/skills-manager")
            return run("start")

        run("start")  # compiles the modules, as an installer does
        rounds = [(first_start(), run("start"), run("bare")) for _ in range(ROUNDS)]
        first, later, bare = map(medians, zip(*rounds, strict=True))
        used = run("use")
    print(f"bare: {bare['start']:.2f} s, {bare['memory']:.0f} MB")
    for name, start in (("first start", first), ("later start", later)):
        print(f"{name}: the list after {start['start']:.2f} s, all states after {start['states']:.2f} s")
    print(f"memory: {used['memory']:.0f} MB at rest; {used['working']:.0f} MB with the worker, after the start")
    met = [
        judge("usable list at the first start, in bare starts", first["start"] / bare["start"], 4.5),
        judge("usable list at a later start, in bare starts", later["start"] / bare["start"], 4.5),
        judge("memory at rest with every page opened, of the bare list's", used["memory"] / bare["memory"], 2.5),
        *(judge(f"longest stall in ms, {name}", seconds * 1000, 50) for name, seconds in used["stalls"].items()),
        judge("CPU seconds in 10 idle", used["idle"], 0.05),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
