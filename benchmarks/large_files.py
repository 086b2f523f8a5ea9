"""Peak memory of each command that meets a 200 MiB asset, git's processes included. Exits 1 above 120 MB.

python benchmarks/large_files.py [binary|text]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workload import environment, put

SKM = [sys.executable, "-m", "skills_manager.cli"]
MEBIBYTES, LIMIT_MB = 200, 120
SKILL = "---\nname: big\ndescription: Use when a large asset is needed. Produces nothing.\n---\nRead the asset.\n"


def write_asset(path, kind, seed):
    draw = random.Random(seed)
    with path.open("wb") as file:
        for _ in range(MEBIBYTES):
            if kind == "binary":
                file.write(draw.randbytes(1 << 20))
            else:
                rows = (f"{draw.getrandbits(64)},a row of the table,{draw.random()}\n" for _ in range(20_000))
                file.write("".join(rows).encode()[: 1 << 20])


def tree_megabytes(top):
    """What a process and all that it started hold right now, from /proc. Without that, 0."""
    total, waiting = 0, [top]
    while waiting:
        process = Path("/proc", str(waiting.pop()))
        try:
            total += int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            waiting += [child for task in process.glob("task/*/children") for child in task.read_text().split()]
        except OSError:  # it has just ended
            continue
    return total / 1e6


def measured(arguments, env, folder):
    """The seconds, and the larger of: the peak of any one process, and the largest sum of all of them that was seen."""
    with tempfile.TemporaryFile() as output:
        started, together = time.perf_counter(), 0.0
        process = subprocess.Popen([*SKM, *map(str, arguments)], env=env, cwd=folder, stdout=output, stderr=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            together = max(together, tree_megabytes(process.pid))
            time.sleep(0.02)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        output.seek(0)
        assert process.returncode == 0, f"{arguments}: {output.read().decode()}"
    alone = ended[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - started, max(alone, together)


def run_all(base, kind):
    """Returns the highest peak."""
    code_under_test = {name: value for name, value in os.environ.items() if name == "PYTHONPATH"}
    homes = {name: environment(base / name) | code_under_test for name in ("desktop", "laptop", "teammate")}
    source, remote, project, peaks = base / "source", base / "remote.git", base / "project", []
    asset = source / "big" / ("asset.bin" if kind == "binary" else "asset.csv")

    def skm(label, home, *arguments):
        seconds, peak = measured(arguments, homes[home], base)
        if label:
            peaks.append(peak)
            print(f"{kind:7}{label:28}{peak:6.0f} MB{seconds:7.1f} s{'  MISSED' * (peak > LIMIT_MB)}", flush=True)

    def git(*arguments):
        # Packed, as a server keeps it. git maps a loose object into memory whole, whatever its settings.
        settings = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "core.bigFileThreshold=1m"]
        subprocess.run(["git", *settings, *map(str, arguments)], env=homes["desktop"], check=True, capture_output=True)

    def commit_asset(seed):
        write_asset(asset, kind, seed)
        git("-C", source, "add", ".")
        git("-C", source, "commit", "-m", "x")

    project.mkdir()
    put(source / "big/SKILL.md", SKILL)
    git("init", source)
    git("init", "--bare", remote)
    commit_asset(1)
    skm("import", "desktop", "import", source / "big")
    skm("", "desktop", "tools", "enable", "claude-code", "--project", project)
    skm("", "desktop", "enable", "big", "--project", project)
    write_asset(base / "desktop/.skills-manager/skills/custom/big" / asset.name, kind, 2)  # so that nothing is cached
    skm("sync, first", "desktop", "sync")
    skm("sync, repeated", "desktop", "sync")
    skm("lint", "desktop", "lint")
    skm("export to a folder", "desktop", "export", "-o", base / "out")
    skm("export to a zip", "desktop", "export", "-o", base / "out.zip")
    for home, label in (("desktop", "send"), ("laptop", "receive")):
        skm("", home, "library", "connect", remote)
        skm(f"library sync, {label}", home, "library", "sync")
    skm("history", "desktop", "history", "big")
    skm("history, restore", "desktop", "history", "big", "--restore", "1")
    for home, label in (("desktop", "send"), ("laptop", "receive")):
        skm(f"library sync, {label} an edit", home, "library", "sync")
    skm("add", "teammate", "add", source.as_uri(), "--all")
    commit_asset(3)
    skm("update", "teammate", "update")
    return max(peaks)


def main(kinds):
    peaks = []
    for kind in kinds:
        with tempfile.TemporaryDirectory() as scratch:
            peaks.append(run_all(Path(scratch).resolve(), kind))
    return int(max(peaks) > LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["binary", "text"]))
