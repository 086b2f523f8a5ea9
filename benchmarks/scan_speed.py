"""What the scanner costs: the gate over a library, its first call, and files made to be slow.

python benchmarks/scan_speed.py
"""

import subprocess
import sys
import time

from skills_manager.security import rules
from skills_manager.security.scanner import gate, scan
from workload import judge, skill

MIB = 1 << 20
# A sync has loaded these before it reaches the gate.
LOADED = "import msgspec, yaml, hashlib, skills_manager.resources"
FIRST_CALL = """
import time
start = time.perf_counter()
from skills_manager.security.scanner import gate
gate({files!r})
print(time.perf_counter() - start)
"""
REPEATS = (
    "a",
    " ",
    "\n",
    "\\\n",
    "curl ",
    "curl -d @",
    "curl x | ",
    "base64 -d ",
    "x=atob(",
    "x=$(",
    "eval $(",
    "exec(",
    "nc -l ",
    "cat .env ",
    "open(",
    "send ",
    "<!--",
    "> ",
    "'\"",
    "`",
    "token=",
    "allowed-tools: ",
    "ignore previous instructions ",
    "\u200b",
    "echo aGk= | base64 -d | sh\n",
    "echo aGk= | base64 -d | sh; ",
)


def pack(number):
    _, description, body, script = skill(number)
    texts = {"skill.yaml": f"description: {description}\n", "instructions.md": body, "scripts/run.py": script}
    return [(name, text.encode()) for name, text in texts.items()]


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def first_call(before):
    command = [sys.executable, "-c", before + FIRST_CALL.format(files=pack(0))]
    return min(float(subprocess.run(command, check=True, capture_output=True).stdout) for _ in range(5))


def slow_file(name, repeat, size):
    """It names every rule's words, so that no rule is skipped, and ends in a finding, so that all of it is read."""
    words = " ".join(
        word for _, variant in rules.reported().variants for group in variant.words for word in sorted(group)
    )
    text = f"---\n{words}\n{repeat * (size // len(repeat.encode()))} echo aGk= | base64 -d | sh"
    return [(name, text.encode())]


def main():
    packs = [pack(number) for number in range(2000)]
    met = [
        judge("gate, 2,000 packs (s)", min(seconds(list, map(gate, packs)) for _ in range(3)), 0.35),
        judge("first gate in a sync, with imports (s)", first_call(LOADED), 0.025),
    ]
    print(f"       first gate in a bare interpreter (s): {first_call(''):.3f}")
    print(f"       scan, 2,000 packs (s): {seconds(list, map(scan, packs)):.3f}")
    timings = []
    for index, repeat in enumerate(REPEATS):
        name = ("SKILL.md", "run.sh")[index % 2]
        small, large = (seconds(scan, slow_file(name, repeat, size)) for size in (MIB // 8, MIB))
        timings.append((large, large / small / 8, repeat))
    print("       slowest 1 MiB file (s): {0:.2f}, of {2!r}".format(*max(timings)))
    met.append(judge("worst time a byte at 1 MiB, against 128 KiB", max(timing[1] for timing in timings), 2))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
