"""A whole hook call on 2,000 packs, with no model, beside a bare Python start: python benchmarks/hook_speed.py"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from workload import SKM, environment, judge, library, project, put, skill


def main():
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        env, folder = environment(base / "home"), project(base / "project", 2000)
        for number, source in enumerate(library(base / "home", 2000)):
            put(source.with_name("skill.yaml"), f"description: {skill(number)[1]}\ntriggers: [job {number}]\n")
        subprocess.run([SKM, "project", "add", folder], env=env, check=True)

        def timed(command, text=""):
            start = time.perf_counter()
            output = subprocess.run(command, input=text, env=env, check=True, capture_output=True, text=True).stdout
            return time.perf_counter() - start, output

        def hook(session, prompt):
            log = base / f"logs/{session}.jsonl"
            request = {"session_id": session, "cwd": str(folder), "prompt": prompt, "transcript_path": str(log)}
            took, output = timed([SKM, "hook", "run"], json.dumps(request))
            assert "additionalContext" in output, "nothing was injected, so too little was timed"
            return took

        def meets_goal(language, prompt_of):
            bare_start = [sys.executable, "-c", "import json, sqlite3"]
            pairs = [(hook(f"{language}{n}", prompt_of(n)), timed(bare_start)[0]) for n in range(1, 32)]
            ours, bare = (median(side) for side in zip(*pairs, strict=True))
            print(f"{language}: hook {ours * 1000:.0f} ms, bare {bare * 1000:.0f} ms")
            return judge(f"hook call in {language}, in bare starts", ours / bare, 8)

        print(f"first call, which builds the index: {hook('first', 'Run job 0'):.2f} s")
        english = meets_goal("English", lambda number: f"Run job {number}: {skill(number)[1]}")
        chinese = meets_goal("Chinese", lambda number: f"请运行 job {number}，检查数据库迁移并为接口编写测试报告")
    return not (english and chinese)


if __name__ == "__main__":
    sys.exit(main())
